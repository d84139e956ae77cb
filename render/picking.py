"""Picking: what lies under the pointer, found by geometry alone with no help from the GPU."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from ..model import Handle
from ..model.arrays import Array, Flags, Indices, lengths
from ..model.scene.models import parts_of_models
from .camera_view import inset_box
from .draw_list import polyline
from .gizmo import Grip
from .grid_and_legends import COMPASS_DIRECTIONS, compass_tips
from .motion_path import MotionPath
from .path_overview import overview_of, ringed_welds
from .scene_display import SceneDisplay
from .trackball import RIM_WIDTH
from .unprojection import nearest_on_lines
from .view import View

# How many pixels from each the pointer may be.
WELD_REACH, HANDLE_REACH, PATH_REACH = 10.0, 8.0, 6.0
_ZOOM_REACH = 40.0  # pixels; a wheel is aimed less carefully than a click


class Part(Enum):
    """The kinds of thing that the pointer can be over."""

    NOTHING = auto()
    WELD = auto()
    HANDLE = auto()
    BALL = auto()  # the active object, or anywhere within its trackball
    RIM = auto()
    OBJECT = auto()  # any other object
    PATH = auto()
    GIZMO = auto()
    COMPASS = auto()
    INSET = auto()  # the small view through the camera


@dataclass(frozen=True)
class Hit:
    """What lies under the pointer, which may be several things at once.

    A drag takes `part`. A click takes `weld` or the object `name` if there is one, and a double
    click takes the `time` on the path.
    """

    part: Part = Part.NOTHING
    weld: int | None = None
    handle: Handle | None = None
    time: float | None = None
    name: str | None = None
    grip: Grip | None = None
    way: int | None = None  # the row of the compass's directions


def pick(display: SceneDisplay, view: View, time: float, pixel: Array) -> Hit:
    """What lies under a pixel at a moment.

    The compass and the small view come first. Then come the active object's welds, handles, gizmo,
    trackball and path, and last the other objects.
    """
    if not display.layers.overlays:
        return _other_object(display, view, time, pixel) or Hit()
    if corner := _in_a_corner(display, view, pixel):
        return corner
    if _shows_other_welds(display):
        return Hit()
    if display.active_path is None or not display.editable or view.through == display.active:
        return _other_object(display, view, time, pixel) or Hit()
    ball = display.ball(view, time) if display.has_ball(view) else None
    outside = ball.distance(pixel) if ball else np.inf
    weld = _weld_under(display, display.active_path, view, time, pixel)
    gizmo = display.gizmo(view, time)
    grip = gizmo.grip_at(pixel) if gizmo else None
    if weld is not None:
        # The object often sits on a weld, and could not be turned or moved if the weld always won.
        place, free = view.project(display.active_path.welds[weld]), not display.is_selected(weld)
        if free and grip == Grip() and not len(display.selected):
            return Hit(Part.GIZMO, weld, grip=grip)
        beneath = ball is not None and ball.distance(place) < -ball.ring / 2
        return Hit(Part.BALL if beneath and free else Part.WELD, weld)
    handles = display.handles
    if handles and (row := _nearest(view, handles.positions, pixel, HANDLE_REACH)) is not None:
        return Hit(Part.HANDLE, int(handles.welds[row]), handles[row])
    if grip is not None:
        return Hit(Part.GIZMO, grip=grip)
    on_path = _time_on_path(display, view, time, pixel)
    if outside <= RIM_WIDTH:
        # A drag turns the active object, but a click can still reach one that is inside its ring.
        other = _other_object(display, view, time, pixel) or Hit()
        return Hit(Part.RIM if outside > -RIM_WIDTH else Part.BALL, time=on_path, name=other.name)
    if on_path is not None:
        return Hit(Part.PATH, time=on_path)
    return _other_object(display, view, time, pixel) or Hit()


def point_under(display: SceneDisplay, view: View, time: float, pixel: Array) -> Array:
    """The point of the world that a pixel shows. Empty space is as deep as the view's target."""
    hit, depths = pick(display, view, time, pixel), _depths_under(display, view, time, pixel)
    if depths:
        return view.beside(view.eye - min(depths.values()) * view.axes[2], pixel)
    if display.active_path is not None and hit.weld is not None:
        return view.beside(display.active_path.welds[hit.weld], pixel)
    if display.active_path is not None and hit.time is not None:
        return view.beside(display.active_path.at(np.array([hit.time]))[0], pixel)
    return view.beside(view.target, pixel)


def zoom_goal(display: SceneDisplay, view: View, time: float, pixel: Array) -> Array:
    """What a zoom heads for: a weld under the pointer, a surface, or else a weld that is near."""
    welds = display.welds_on_show[welds_drawn(display, view, time)]
    row = _nearest(view, welds, pixel, WELD_REACH)
    if row is None and not _depths_under(display, view, time, pixel):
        row = _nearest(view, welds, pixel, _ZOOM_REACH)
    return point_under(display, view, time, pixel) if row is None else welds[row]


def surface_under(
    display: SceneDisplay, view: View, time: float, pixel: Array, of_active: bool = False
) -> Array | None:
    """The point of a mesh, a cloud or a scan under a pixel. The active object's only if asked."""
    instances = display.bodies(time)
    found = (
        instances[name].point_under(view, pixel)
        for name, geometry in zip(instances, instances.table.geometries, strict=True)
        if geometry and (of_active or name != display.active)
    )
    return min((point for point in found if point is not None), key=view.depth, default=None)


def _shows_other_welds(display: SceneDisplay) -> bool:
    """Whether a proposal has other welds than the scene, so that they cannot be picked."""
    if display.former is None or display.active is None:
        return False
    old, new = (scene[display.active].position for scene in (display.former, display.scene))
    return not np.array_equal(old.times if old else (), new.times if new else ())


def _in_a_corner(display: SceneDisplay, view: View, pixel: Array) -> Hit | None:
    near = np.flatnonzero(lengths(compass_tips(view) - pixel) <= WELD_REACH)
    if len(near) and not view.through:
        return Hit(Part.COMPASS, way=int(near[(COMPASS_DIRECTIONS[near] @ view.axes[2]).argmax()]))
    box = inset_box(display, view)
    return Hit(Part.INSET) if box and ((box[0] <= pixel) & (pixel <= sum(box))).all() else None


def welds_drawn(display: SceneDisplay, view: View, time: float) -> Indices:
    """The welds of the active path that have a marker. On a long path, not all do."""
    path = display.active_path
    if path is None or not path.long or not display.layers.path:
        return np.arange(len(display.welds_on_show))
    in_full = (each.keys for each in path.sections(time, display.selected))
    spread = overview_of(path.base, view).welds
    rings = ringed_welds(path, display.selected, view)
    return np.concatenate([rings, *in_full, spread[spread < len(path.welds)]])


def _weld_under(
    display: SceneDisplay, path: MotionPath, view: View, time: float, pixel: Array
) -> int | None:
    """The weld under a pixel. Where a long path's overlap, a selected one wins."""
    candidates = [(welds_drawn(display, view, time), WELD_REACH)]
    if path.long and display.layers.path:
        candidates.insert(0, (ringed_welds(path, display.selected, view), WELD_REACH / 2))
    for welds, reach in candidates:
        if (row := _nearest(view, path.welds[welds], pixel, reach)) is not None:
            return int(welds[row])
    return None


def welds_in_box(display: SceneDisplay, view: View, corner: Array, opposite: Array) -> Indices:
    """The welds of the active path that lie in a rectangle of pixels."""
    return _within(view.project(display.welds_on_show), corner, opposite)


def objects_in_box(
    display: SceneDisplay, view: View, time: float, corner: Array, opposite: Array
) -> list[str]:
    """The visible objects whose origins lie in a rectangle of pixels, unless they are locked.

    A part of a model stands for the whole model.
    """
    rows = _within(view.project(display.bodies(time).placements.origin), corner, opposite)
    scene, wholes = display.scene, parts_of_models(display.scene)
    names = (display.table.names[row] for row in rows)
    inside = map(scene.__getitem__, dict.fromkeys(wholes.get(name, name) for name in names))
    return [obj.name for obj in inside if not obj.locked and obj.name != view.through]


def _within(pixels: Array, corner: Array, opposite: Array) -> Indices:
    inside = (pixels >= np.minimum(corner, opposite)) & (pixels <= np.maximum(corner, opposite))
    return np.flatnonzero(inside[:, 0] & inside[:, 1])


def _nearest(view: View, points: Array, pixel: Array, reach: float) -> int | None:
    distances = np.nan_to_num(lengths(view.project(points) - pixel), nan=np.inf)
    return int(distances.argmin()) if len(points) and distances.min() <= reach else None


def _depths_under(display: SceneDisplay, view: View, time: float, pixel: Array) -> dict[str, float]:
    instances = display.bodies(time)
    drawn = ~display.bones_out_of_use
    near = (name for name in instances.near(view, pixel, drawn) if name != view.through)
    depths = {name: instances[name].depth_under(view, pixel) for name in near}
    return {name: depth for name, depth in depths.items() if depth is not None}


def _other_object(display: SceneDisplay, view: View, time: float, pixel: Array) -> Hit | None:
    """The nearest object under the pointer, unless that is the active one."""
    depths = _depths_under(display, view, time, pixel)
    free = (name for name in depths if not display.scene[name].locked)
    name = min(free, key=depths.__getitem__, default=None)
    return None if name in (None, display.active) else Hit(Part.OBJECT, name=name)


def _time_on_path(display: SceneDisplay, view: View, time: float, pixel: Array) -> float | None:
    path = display.active_path
    if path is None or not path.moves or not display.layers.path:
        return None
    parts = path.sections(time, display.selected) if path.long else [path]
    traces = (each.trace for each in parts)
    lines = [(each.times, each.motion.linear[0], each.linear(0).joined[:-1]) for each in traces]
    if path.long:
        overview = overview_of(path.base, view)
        lines.append((overview.times, overview.points, overview.joined))
    found = (_time_on(*line, view, pixel) for line in lines if len(line[0]) > 1)
    return next((each for each in found if each is not None), None)


def _time_on(times: Array, points: Array, joined: Flags, view: View, pixel: Array) -> float | None:
    distances, fractions = nearest_on_lines(polyline(view.project(points)), pixel)
    distances[~joined] = np.inf
    best = distances.argmin()
    if distances[best] > PATH_REACH:
        return None
    return float(np.interp(fractions[best], (0, 1), times[best : best + 2]))
