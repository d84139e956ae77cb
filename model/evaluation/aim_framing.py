"""How an aim composes its picture: where its subject sits in the frame, and how far it lags."""

import numpy as np

from ..arrays import Array
from ..curves import jets
from ..curves.jets import Jet
from ..curves.modes import Mode
from ..curves.spline import Spline
from ..rotation import quaternion, rates
from ..scene.channels import CHANNELS
from ..scene.objects import SceneObject
from .constraint_span import common_lap
from .sampling import EvaluatedObject, Sampler
from .timed_object import Span

_AHEAD, _RIGHT = np.array([(0.0, 0.0, -1.0), (1.0, 0.0, 0.0)])
# Looking steeply up or down, no roll keeps both the horizon level and the subject in its place.
# The sine of the roll is exact up to the first of these, and has levelled off by the second.
_EXACT_ROLL, _LAST_ROLL = 0.7, 1.0
# The integral of 1 less a quintic smoothstep, which levels off with three continuous derivatives.
_LEVELLING = np.polynomial.Polynomial([0, 1, 0, 0, -2.5, 3, -1])
LAGS_TO_SETTLE = 2  # the length of the window that a lag averages over
_KEYS_PER_LAG, _MOST_LAG_KEYS = 4, 200_000
_CLOSEST_KEYS = 0.005  # seconds; closer ones would cost much, and show in no frame
_SAMPLES_PER_KEY = 4  # so that a target's tremor is averaged away, and not aliased


def framed(q: Jet, obj: SceneObject, field_of_view: Jet, up: Array) -> Jet:
    """Turn a camera that looks straight at its subject, so that this sits at its aim's `place`."""
    assert obj.aim is not None
    order, count = len(q) - 1, len(q[0])

    def fixed(vector: Array) -> Jet:
        return jets.constant(np.broadcast_to(vector, (count, 3)), order)

    slope = np.tan(field_of_view[0][:, 0].clip(*CHANNELS["field_of_view"].range) / 2)
    rise = 1 + slope**2
    tangents = [slope, rise, 2 * slope * rise, rise * (6 * rise - 4)]
    half_height = jets.compose(tangents, [part[:, 0] / 2 for part in field_of_view])
    across = np.array([obj.aim.place[0] * obj.lens.aspect, obj.aim.place[1], 0.0])
    sight = jets.added([part[:, None] * across for part in half_height], fixed(_AHEAD))
    # A tilt and then a pan bring the line of sight to the middle of the frame.
    tilt = rates.aligning(jets.normalised([part * (0, 1, 1) for part in sight]), fixed(_AHEAD))
    pan = rates.aligning(jets.normalised(rates.rotate(tilt, sight)), fixed(_AHEAD))
    if obj.aim.twist == "level":
        heights = [part @ up for part in rates.rotate(q, fixed(_AHEAD))]
        q = rates.multiply(q, _levelling_roll(rates.rotate(pan, fixed(_RIGHT)), heights))
    return rates.multiply(q, rates.multiply(pan, tilt))


def _levelling_roll(right: Jet, heights: Jet) -> Jet:
    """The roll about the line of sight that makes the camera's X axis, `right`, level again.

    Its sine is tan(pan) tan(elevation), and `heights` is the sine of that elevation.
    """

    def times(a: Jet, b: Jet) -> Jet:
        return jets.product(np.multiply, a, b)

    def cosine(sine: Jet, exponent: float) -> Jet:
        first, *others = times(sine, sine)
        return jets.power([np.maximum(1 - first, 1e-16), *(-part for part in others)], exponent / 2)

    pans = [part[:, 2] for part in right]
    sine = times(times(pans, cosine(pans, -1)), times(heights, cosine(heights, -1)))
    size, sign, width = np.abs(sine[0]), np.sign(sine[0]), _LAST_ROLL - _EXACT_ROLL
    over = ((size - _EXACT_ROLL) / width).clip(0, 1)
    limited = [_LEVELLING.deriv(k)(over) * width ** (1 - k) * sign ** (k + 1) for k in range(4)]
    limited[0] += sign * np.minimum(size, _EXACT_ROLL)
    limited[1] = _LEVELLING.deriv()(over)
    sine = jets.compose(limited, sine)
    first, *others = cosine(sine, 1)
    axis = [part[:, None] * -_AHEAD for part in sine]
    return jets.normalised(list(map(quaternion.join, [1 + first, *others], axis)))


def lag_span(target: EvaluatedObject, scene_span: Span) -> tuple[Span, bool]:
    """When a lagging copy of a moving target is worked out, and whether that stretch repeats."""
    lap = common_lap(target.lineage)
    return lap or (scene_span[0], scene_span[1] + (scene_span[0] == scene_span[1])), bool(lap)


def lagging(target: EvaluatedObject, lag: float, span: Span, loop: bool) -> EvaluatedObject:
    """A point that trails a target smoothly, by `lag` seconds on average.

    It is a spline through the target's past, averaged by a Hann window that is twice the lag long.
    So it never moves early, and it has settled that long after the target stops.
    """
    start, stop = span
    count = int(
        np.clip((stop - start) / max(lag / _KEYS_PER_LAG, _CLOSEST_KEYS), 16, _MOST_LAG_KEYS)
    )
    times, taps = (
        np.linspace(start, stop, count + 1),
        LAGS_TO_SETTLE * _KEYS_PER_LAG * _SAMPLES_PER_KEY,
    )
    window = LAGS_TO_SETTLE * lag
    shares = (np.arange(taps) + 0.5) / taps
    now = Sampler(times, 0).origin(target)[0]
    # Offsets are averaged, and not places, so that a target at rest is met to the last digit.
    behind = np.zeros_like(now)
    for share in shares:
        then = Sampler(times - window * share, 0).origin(target)[0]
        behind += np.sin(np.pi * share) ** 2 * (then - now)
    places = now + behind / (taps / 2)
    places[-1] = places[0] if loop else places[-1]
    first, last = (Mode.AUTO if loop or behind[end].any() else Mode.REST for end in (0, -1))
    path = Spline.through(times, places, [first, *[Mode.AUTO] * (count - 1), last], loop)
    return EvaluatedObject(SceneObject(target.name, path))
