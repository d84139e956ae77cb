"""`edits.smooth` beside SciPy's `make_smoothing_spline`, on seeded motions with white noise.

Errors are RMS, against the true motion. SciPy smooths each component, which for a rotation is that
of its rotation vector. Set WELDLINE_SHARED to include the TUM recording.
"""

import os
from pathlib import Path

import numpy as np
from measuring import Settings, call, race
from scipy.interpolate import make_smoothing_spline
from tables import duration, figure, print_heading, print_row, verdict

from weldline.model import QuaternionSpline, Scene, SceneObject, Spline, edits, load
from weldline.model.rotation import quaternion, rates

# The samples, their rate, the noise in metres or radians, and the quickest wave in hertz.
CASES = (
    (1000, 30, 0.002, 1.0),
    (3000, 100, 0.002, 0.6),
    (2000, 200, 0.0005, 2.0),
    (2000, 100, 0.02, 0.4),
    (400, 60, 0.002, 0.8),
)


def run(settings: Settings) -> None:
    columns = "Keys", "Error", "Acceleration error", "With outliers", "Time", "Times as fast"
    print_heading("Denoising", "Samples", "Noise", *columns, "Result")
    for seed, case in enumerate(CASES[:1] if settings.quick else CASES):
        for turning in False, True:
            for even in True, False:
                _compare(
                    np.random.default_rng([seed, turning, even]), case, turning, even, settings
                )
    if shared := os.environ.get("WELDLINE_SHARED"):
        _predict(load(Path(shared, "samples/tum/freiburg1_xyz-groundtruth.txt")).lead.position)


def _compare(random, case, turning: bool, even: bool, settings: Settings) -> None:
    count, rate, noise, quickest = case
    title = f"{count:,} {'rotations' if turning else 'positions'} at {rate} Hz"
    title += "" if even else ", uneven"
    if not settings.wants(title):
        return
    times = np.cumsum(np.ones(count) if even else random.uniform(0.2, 1.8, count)) / rate
    speeds = 2 * np.pi * random.uniform(0.05, quickest, (4, 3))
    sizes, phases = random.uniform(0.3, 1, (4, 3)) / (1 + speeds), random.uniform(0, 7, (4, 3))
    angles = speeds * times[:, None, None] + phases
    true = [(sizes * speeds**k * np.sin(angles + k * np.pi / 2)).sum(axis=1) for k in range(3)]
    noisy = true[0] + random.normal(0, noise, true[0].shape)
    spoilt = noisy.copy()
    spoilt[random.choice(count, count // 100, replace=False)] += random.normal(
        0, 50 * noise, (count // 100, 3)
    )

    def ours(values):
        if turning:
            track = QuaternionSpline.through(times, quaternion.from_turn(values), "linear")
            return edits.smooth(Scene([SceneObject("A", rotation=track)]))["A"].rotation
        track = Spline.through(times, values, "linear")
        return edits.smooth(Scene([SceneObject("A", track)]))["A"].position

    def played(jet):
        if not turning:
            return jet[0], jet[2]
        turn = rates.from_turn(jet)
        return turn[0], rates.angular_rate(turn, 2)

    def errors(value, acceleration):
        wanted = played(true)
        apart = track.distance(value, wanted[0]), np.linalg.norm(acceleration - wanted[1], axis=1)
        return np.sqrt(np.mean(np.square(apart), axis=1))

    track, robust = ours(noisy), ours(spoilt)
    # SciPy takes seconds, so it is timed once.
    start = settings.clock()
    splines = [make_smoothing_spline(times, column) for column in noisy.T]
    seconds = settings.clock() - start
    (cost,) = race([call(lambda: ours(noisy), settings)], settings.rounds)
    own, spoiled = (errors(each(times), each(times, 2)) for each in (track, robust))
    shares = own / errors(*played([np.array([s(times, k) for s in splines]).T for k in range(3)]))
    growth, speed = (spoiled / own).max(), seconds / cost.seconds
    print_row(
        title,
        f"{np.degrees(noise):.2g}°" if turning else f"{1000 * noise:g} mm",
        str(len(track)),
        *map(figure, (*shares, growth)),
        duration(cost.seconds),
        figure(speed),
        verdict(shares[0] <= 1 and shares[1] <= 0.5 and growth <= 2 and speed >= 50),
    )


def _predict(path: Spline) -> None:
    """A real recording has no truth, so every other sample is smoothed to predict the rest."""
    times, values = path.times[::2], path.values[::2]
    held_out, wanted = path.times[1:-1:2], path.values[1:-1:2]
    half = Scene([SceneObject("A", Spline.through(times, values, "linear"))])
    splines = [make_smoothing_spline(times, column) for column in values.T]
    print_heading("Half of the TUM recording", "Method", "Error at the other half", "RMS jerk")
    for name, curve in (
        ("Weldline", edits.smooth(half)["A"].position),
        ("SciPy", lambda t, order: np.array([each(t, order) for each in splines]).T),
    ):
        error, jerk = (
            np.sqrt(np.mean(np.sum(part**2, axis=1)))
            for part in (curve(held_out, 0) - wanted, curve(held_out, 3))
        )
        print_row(name, f"{figure(1000 * error)} mm", f"{figure(jerk)} m/s³")
