"""Ready-made motions. Places are in the world, and each motion runs from 0 to `duration`.

Curved paths have a continuous jerk too, since an object that looks along one would otherwise
turn with a jolt at each weld.
"""

from dataclasses import replace
from math import ceil
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from ..arguments import check_exports
from ..arrays import Array, lengths, number, unit, vector
from ..curves.jets import Jet
from ..curves.key_modes import with_mode
from ..curves.knots import SIDES
from ..curves.modes import Mode
from ..curves.spline import Spline, quintic_through
from ..errors import WeldlineError
from ..evaluation.scene import Scene
from ..fitting.refinement import refine
from ..rotation import quaternion
from ..rotation.look_at import Aim
from ..rotation.segment_turns import WHOLE_TURN
from ..rotation.spline import QuaternionSpline
from ..scene.channels import CHANNELS
from ..scene.objects import SceneObject, TrackId
from ..timing.settings import positive
from .baking import bake
from .constraints import stop_following
from .easing_ends import with_timing_eases
from .keys import key_channel, set_mode
from .preset_placement import ground_axes, looking_at, path_in_parent, with_motion
from .track_transforms import invertible_space

Look = Literal["unchanged", "centre", "path"]
_Circle = tuple[Array, Array, Array]  # its middle, and its radii at 0° and at 90°
MOST_TURNS = 1000
_WELDS_PER_TURN = 4  # Four quintic arcs stay within 0.00001 of the radius of a circle.
_EASED_WELDS_PER_TURN = 12  # These stay within 0.0001, though the middle ones lie farther apart.
# The share by which a dolly zoom's subject may change in size.
_SIZE_TOLERANCE = 1e-4


def line(
    scene: Scene,
    name: str,
    start: ArrayLike,
    end: ArrayLike,
    duration: float,
    *,
    eased: bool = True,
    look: Look = "unchanged",
) -> Scene:
    """A straight move from `start` to `end`, from rest to rest if it is `eased`."""
    ends = np.array([vector(start, 3, "the start"), vector(end, 3, "the end")])
    times = [0, positive(duration, "the duration")]
    path = Spline.through(times, ends, "rest" if eased else "linear")
    return _with_path(scene, name, path, look, ends.mean(axis=0))


def orbit(
    scene: Scene,
    name: str,
    centre: ArrayLike,
    radius: float,
    duration: float,
    *,
    height: float = 0.0,
    angle: float = 0.0,
    sweep: float = WHOLE_TURN,
    clockwise: bool = False,
    eased: bool = False,
    look: Look = "unchanged",
) -> Scene:
    """A level arc, `height` above its centre, that starts `angle` round from the first axis.

    It goes `sweep` radians round. A whole turn loops, unless it is `eased` from rest to rest.
    """
    turns = number(sweep, "the sweep") / WHOLE_TURN
    if not 0.001 <= turns <= MOST_TURNS:
        raise WeldlineError(f"the sweep must be from 0.36° to {360 * MOST_TURNS:,}°")
    centre, loops = vector(centre, 3, "the centre"), abs(turns - 1) < 1e-9 and not eased
    circle, turns = _circle(scene, centre, radius, height, angle), -turns if clockwise else turns
    duration = positive(duration, "the duration")
    # An aim along the path needs the steady arc's continuous jerk, so there the timing eases it.
    keyed_ease = eased and look != "path"
    path = (_eased_arc if keyed_ease else _coil)(circle, turns, duration)
    scene = _with_path(scene, name, _closed(path) if loops else path, look, centre)
    return with_timing_eases(scene, name, set(SIDES)) if eased and not keyed_ease else scene


def push_in(
    scene: Scene, name: str, subject: ArrayLike, closer: float, duration: float, *, begin: float
) -> Scene:
    """Add an eased move, a share `closer` of the way to the subject, after the object's motion.

    It holds still until `begin`, a time of the scene. A negative share pulls out.
    """
    if not number(closer, "the share") < 1:
        raise WeldlineError("it must stop short of the subject, at less than 100%")
    if scene[name].follow:
        raise WeldlineError(f"{name!r} follows another object, so push in with that one")
    which, begin = TrackId(name, "position"), number(begin, "the start time")
    if begin < (earliest := end_of_path(scene, name)) - 1e-9:
        raise WeldlineError(f"it moves until {earliest:g} s, so start then or later")
    stop, place = begin + positive(duration, "the duration"), scene.pose(name, begin)[0]
    goal = place + closer * (vector(subject, 3, "the subject") - place)
    offset = invertible_space(scene, scene[name].parent, stop).offset_from_world(goal - place)
    start = scene.played(name).value("position", begin)
    if scene.played(name).warp:
        # A timing layer would spread its eases over the new keys. Aim and shake stay live.
        timed = bake(scene.with_object(scene[name].unconstrained()), name)
        scene = timed.with_settings(name, aim=scene[name].aim, shake=scene[name].shake)
    scene = key_channel(key_channel(scene, which, begin, start), which, stop, start + offset)
    count = len(scene.track(which))
    scene = set_mode(scene, which, [count - 2, count - 1], Mode.REST)
    return scene if scene.stop >= stop else scene.changed(end=None)


def end_of_path(scene: Scene, name: str) -> float:
    """When an object's last position key plays."""
    return float(scene.played(name).key_times("position").max(initial=0.0))


def helix(
    scene: Scene,
    name: str,
    centre: ArrayLike,
    radius: float,
    rise: float,
    turns: float,
    duration: float,
    *,
    height: float = 0.0,
    angle: float = 0.0,
    clockwise: bool = False,
    eased: bool = True,
    look: Look = "unchanged",
) -> Scene:
    """An orbit that climbs by `rise` over all its turns. Its timing eases it, to keep its shape."""
    if not 0.001 <= number(turns, "the number of turns") <= MOST_TURNS:
        raise WeldlineError(f"a helix needs from 0.001 to {MOST_TURNS} turns, not {turns:g}")
    centre, turns = vector(centre, 3, "the centre"), -turns if clockwise else turns
    circle, climb = _circle(scene, centre, radius, height, angle), number(rise, "the rise")
    path = _coil(circle, turns, positive(duration, "the duration"), climb * scene.up_vector)
    scene = _with_path(scene, name, path, look, centre)
    return with_timing_eases(scene, name, set(SIDES)) if eased else scene


def figure_of_eight(
    scene: Scene,
    name: str,
    centre: ArrayLike,
    length: float,
    width: float,
    duration: float,
    *,
    gap: float = 0.0,
    height: float = 0.0,
    angle: float = 0.0,
    look: Look = "unchanged",
) -> Scene:
    """Gerono's lemniscate, whose two passes cross `gap` apart in height."""
    centre, duration = vector(centre, 3, "the centre"), positive(duration, "the duration")
    along, across, up = ground_axes(scene, angle)
    # With ten welds none lies on the crossing, where two would hide each other.
    times, rate = np.linspace(0, duration, 11), WHOLE_TURN / duration
    slow = _wave(times, rate, along * positive(length, "the length"), up * number(gap, "the gap"))
    fast = _wave(times, 2 * rate, np.zeros(3), across * positive(width, "the width"))
    places = centre + up * number(height, "the height") + (slow[0] + fast[0]) / 2
    path = _closed(Spline.through(times, places, "min-jerk"))
    return _with_path(scene, name, path, look, centre)


def turntable(
    scene: Scene,
    name: str,
    duration: float,
    *,
    middle: ArrayLike | None = None,
    time: float = 0.0,
    clockwise: bool = False,
    keep_path: bool = False,
) -> Scene:
    """One steady, looping turn about the up axis, which starts from the pose at `time`.

    `middle`, a point of the object's own space, becomes its pivot.
    """
    scene = stop_following(scene, name, time)
    obj, played = scene[name], scene.played(name).steady
    pivot = vector(obj.pivot if middle is None else middle, 3, "the middle")
    q, moved = played.value("rotation", time), pivot - obj.pivot
    shift = quaternion.rotate(q, played.value("scale", time) * moved) - moved
    axis = scene.transform(obj.parent, time).turn_from_world(scene.up_vector)
    turn = quaternion.unrotate(q, axis) * (-1 if clockwise else 1) * WHOLE_TURN
    times = [0, positive(duration, "the duration")]
    spin = QuaternionSpline.turning(times, q, [turn], "linear", loop=True)
    spin = replace(spin, values=np.array([q, q]))
    path = obj.position if keep_path else None
    obj = replace(
        obj.with_rest("position", played.value("position", time) + shift),
        position=path and path.shifted(np.arange(len(path)), shift),
        pivot=tuple(pivot),
        aim=None,
    )
    return with_motion(scene, obj, duration, rotation=spin)


def dolly_zoom(
    scene: Scene,
    name: str,
    subject: ArrayLike,
    start: ArrayLike,
    distance: float,
    field_of_view: float,
    duration: float,
    *,
    eased: bool = True,
) -> Scene:
    """Go straight from `start` to `distance` from the subject, and zoom so that it keeps its size.

    `field_of_view` is the vertical one at the start.
    """
    check_zooms(scene[name])
    subject, start = vector(subject, 3, "the subject"), vector(start, 3, "the start")
    first = positive(float(lengths(start - subject)), "the camera's distance from the subject")
    narrowest, widest = CHANNELS["field_of_view"].range
    if not narrowest <= number(field_of_view, "the field of view") <= widest:
        limits = f"from {np.degrees(narrowest):g}° to {np.degrees(widest):g}°"
        raise WeldlineError(f"the field of view must be {limits}")
    times = [0, positive(duration, "the duration")]
    mode = Mode.REST if eased else Mode.LINEAR
    distances = Spline.through(times, [first, positive(distance, "the distance")], mode).as_rows
    path = Spline.through(times, subject + distances.values * unit(start - subject), mode)
    half_height = first * np.tan(field_of_view / 2)
    last = 2 * np.arctan(half_height / distance)
    if not narrowest - 1e-12 <= last <= widest + 1e-12:
        needed = f"{np.degrees(last):.4g}°"
        raise WeldlineError(f"that distance needs a field of view of {needed}, which no lens has")
    scene = looking_at(scene, name, subject)
    position, zoom = path_in_parent(scene, name, path), _zoom(distances, half_height)
    return with_motion(scene, scene[name], duration, position=position, field_of_view=zoom)


def check_zooms(obj: SceneObject) -> None:
    """Refuse an object that cannot do a dolly zoom."""
    if not obj.traits.has_lens or obj.lens.projection != "perspective":
        raise WeldlineError(f"a dolly zoom needs a perspective camera, and {obj.name!r} is none")


def _zoom(distances: Spline, half_height: float) -> Spline:
    """The field of view 2 atan(h / d). Segments are halved until the subject's size holds."""

    def keyed(times: Array) -> Spline:
        d, rate, acceleration = (distances(times, order) for order in range(3))
        square = d**2 + half_height**2
        slope = -2 * half_height / square
        angles = 2 * np.arctan(half_height / d)
        bend = acceleration - 2 * d * rate**2 / square
        return quintic_through(times, angles, slope * rate, slope * bend)

    def split(zoom: Spline) -> Spline | None:
        probes = zoom.times[:-1, None] + zoom.durations[:, None] * (0.25, 0.5, 0.75)
        sizes = np.tan(zoom(probes) / 2) * distances(probes) / half_height
        poor = np.abs(sizes - 1).max(axis=(1, 2)) > _SIZE_TOLERANCE
        return keyed(np.union1d(zoom.times, probes[poor, 1])) if poor.any() else None

    return refine(keyed(distances.times), split)


def _circle(scene: Scene, centre: Array, radius: float, height: float, angle: float) -> _Circle:
    outward, onward, up = ground_axes(scene, angle)
    radius = positive(radius, "the radius")
    return centre + up * number(height, "the height"), outward * radius, onward * radius


def _coil(circle: _Circle, turns: float, duration: float, rise: Array | float = 0.0) -> Spline:
    """A helix of quintic arcs, which is a circle if it has no rise."""
    times = np.linspace(0, duration, ceil(abs(turns) * _WELDS_PER_TURN) + 1)
    place, along, inward = _wave(times, turns * WHOLE_TURN / duration, *circle[1:])
    faster, tighter = _circle_factors(abs(turns) * WHOLE_TURN / (len(times) - 1))
    places = circle[0] + place + rise * times[:, None] / duration
    return quintic_through(times, places, along * faster + rise / duration, inward * tighter)


def _eased_arc(circle: _Circle, turns: float, duration: float) -> Spline:
    """An arc whose angle follows the quintic from rest to rest. The ease is in its own keys."""
    ease = Spline.through([0, duration], [0, turns * WHOLE_TURN], "rest").as_rows
    times = np.linspace(0, duration, max(ceil(abs(turns) * _EASED_WELDS_PER_TURN), 6) + 1)
    rate, acceleration = ease(times, 1), ease(times, 2)
    place, along, inward = _wave(ease(times)[:, 0], 1.0, *circle[1:])
    rates = along * rate, along * acceleration + inward * rate**2
    return with_mode(quintic_through(times, circle[0] + place, *rates), [0, -1], Mode.REST)


def _circle_factors(arc: float) -> Array:
    """Factors, close to 1, for a circle's velocity and acceleration at the ends of a quintic arc.

    They make the outward jerk at a weld zero, and so the same on both sides, and put the arc's
    middle on the circle.
    """
    half = arc / 2
    effects = [[24 * np.sin(arc), 9 - 3 * np.cos(arc)], [10 * np.sin(half), -np.cos(half)]]
    wanted = [120 * np.sin(half) ** 2, 64 * np.sin(half / 2) ** 2]
    return np.linalg.solve(effects, wanted) / (arc, arc**2)


def _wave(times: Array, rate: float, cosine: Array, sine: Array) -> Jet:
    """The sum of a cosine and a sine along two vectors, with its velocity and acceleration."""
    # Rounded, so that a weld on an axis reads 0 and not 6e-17.
    c, s = (wave(rate * times)[:, None].round(14) for wave in (np.cos, np.sin))
    place = c * cosine + s * sine
    return [place, rate * (c * sine - s * cosine), -(rate**2) * place]


def _closed(path: Spline) -> Spline:
    return replace(path, values=np.vstack([path.values[:-1], path.values[0]]), loop=True)


def _with_path(scene: Scene, name: str, path: Spline, look: Look, centre: Array) -> Scene:
    if look not in get_args(Look):
        raise WeldlineError(f"look must be one of {', '.join(get_args(Look))}")
    if look != "unchanged":
        scene = looking_at(scene, name, centre if look == "centre" else Aim())
    position = path_in_parent(scene, name, path)
    return with_motion(scene, scene[name], float(path.times[-1]), position=position)


check_exports(__name__)
