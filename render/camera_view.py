"""Looking through a camera: its view, the frame round that view, and the small live view."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..model import Lens, euler, quaternion
from ..model.arrays import Array
from ..model.scene.channels import CHANNELS
from .bodies import Body
from .draw_list import Item, Label, Lines, Space, rectangle
from .look import BACKDROP, Look
from .scene_display import Layers, SceneDisplay
from .theme import THEME, rgba
from .view import View

SAFE_AREAS = 0.93, 0.9  # for action and for titles, of the frame's sides, from SMPTE ST 2046-1
_NEAREST = 1e-4  # in glyph sizes; with a nearer plane, depth could not tell surfaces apart
_FILL = 0.9  # the share of the viewport that a camera's frame fills
# The small view's share of the viewport's width, and its margins in pixels.
_INSET_SHARE, _INSET_MARGIN = 0.26, np.array([12, 30])
_INSET_CLEARANCE = 16  # pixels, for its name and for the mark of a weld
_CAPTION_HEIGHT = 20  # pixels
_MOST_AVOIDED = 2000  # welds; more than these are too close together to take one by one


def view_through(body: Body, size: tuple[int, int], up: Array | None = None) -> View:
    """The view that a camera has. The height of the picture is its field of view."""
    lens, frame = body.obj.authored.lens, body.upright
    level = View() if up is None else View(up=up)
    yaw, dip, roll = euler.to_euler(quaternion.from_matrix(level.ground @ frame.matrix), "yxz")
    # It orbits about the ground that it looks at, and the grid is laid out round that point.
    height = float(abs(frame.origin @ level.up))
    distance = max(height / max(-float(np.sin(dip)), 0.3), 6 * body.glyph_size)
    field = np.clip(body.value("field_of_view")[0], *CHANNELS["field_of_view"].range)
    parallel = lens.projection == "orthographic"
    # A lens whose near plane was never set gets one that suits the size of the scene.
    near = body.glyph_size / 200 if lens.near == Lens.near else lens.near
    near = max(near, _NEAREST * body.glyph_size)
    return replace(
        level,
        near_plane=near,
        far_plane=lens.far if (lens.far or 0) > near else None,
        target=frame.origin - distance * frame.matrix[:, 2],
        distance=distance,
        framed=body.glyph_size,
        yaw=yaw,
        pitch=-dip,
        roll=roll,
        size=size,
        orthographic=parallel,
        half_height=lens.height / 2 / distance if parallel else np.tan(field / 2),
        through=body.obj.name,
    )


def with_look(view: View, floor: Callable[[], float], look: Look, bare: bool = False) -> View:
    """A view in some look. If it is `bare` of overlays, a studio has its own backdrop.

    `floor` gives the height of the ground, which is slow to find and only needed for shadows.
    """
    if bare and look.studio and look.background is None:
        look = replace(look, background=BACKDROP)
    return replace(view, look=look, floor=floor() if look.has_shadows else 0.0)


def frame_size(aspect: float, size: tuple[int, int]) -> Array:
    """The width and height in pixels of a camera's frame within a viewport."""
    return _FILL * min(size[1], size[0] / aspect) * np.array([aspect, 1])


def framed_view(body: Body, size: tuple[int, int], up: Array) -> View:
    """The view through a camera, widened to leave a margin round its frame."""
    view = view_through(body, size, up)
    share = frame_size(body.obj.authored.lens.aspect, size)[1] / size[1]
    return replace(view, half_height=view.half_height / share)


def frame_guides(view: View, aspect: float, layers: Layers) -> list[Item]:
    """The shaded margins round a camera's frame, with its thirds and its safe areas."""
    size, whole = frame_size(aspect, view.size), np.array(view.size)
    low = ((whole - size) / 2).round()
    high = whole - low
    (left, top), (right, bottom) = low, high
    shade = rgba(THEME.window, 0.72 if layers.overlays else 1.0)
    # Each margin is shaded by one line as wide as it.
    above = np.array([(0, top / 2), (whole[0], top / 2)])
    beside = np.array([(left / 2, top), (left / 2, bottom)])
    xs, ys = np.linspace(low, high, 4)[1:3].T
    thirds = [*([(x, top), (x, bottom)] for x in xs), *([(left, y), (right, y)] for y in ys)]
    margins: list[Item] = [
        Lines(np.array([above, whole - above]), shade, top, Space.SCREEN),
        Lines(np.array([beside, whole - beside]), shade, left, Space.SCREEN),
    ]
    if not layers.overlays:
        return margins
    safe = [rectangle((whole - size * x) / 2, (whole + size * x) / 2) for x in SAFE_AREAS]
    return [
        *margins,
        *(Lines(x, rgba(THEME.camera, 0.55), 1.0, Space.SCREEN) for x in safe if layers.safe_areas),
        Lines(np.array(thirds), rgba(THEME.text, 0.28), 1.0, Space.SCREEN),
        Lines(rectangle(low, high), rgba(THEME.camera), 1.4, Space.SCREEN),
    ]


def camera_of(display: SceneDisplay) -> str | None:
    """The camera that was last cut to, looked through or selected, or else the first one."""
    cameras = display.table.cameras + [each.camera for each in display.scene.cuts]
    return next(
        (name for name in (display.camera, display.active, *cameras) if name in cameras), None
    )


def _usual_inset_box(display: SceneDisplay, view: View) -> tuple[Array, Array] | None:
    name = camera_of(display)
    if name is None or view.through or not display.layers.camera_view:
        return None
    room = np.multiply(view.size, (_INSET_SHARE, 1.5 * _INSET_SHARE))
    aspect = display.scene[name].lens.aspect
    size = np.maximum((min(room[1], room[0] / aspect) * np.array([aspect, 1])).round(), 1)
    return view.size - size - _INSET_MARGIN, size


def inset_box(display: SceneDisplay, view: View) -> tuple[Array, Array] | None:
    """The corner and the size of the small live view, if one is on show.

    It keeps to the bottom right, unless another corner would hide fewer welds and handles.
    """
    if (box := _usual_inset_box(display, view)) is None:
        return None
    (right, bottom), size = box
    left, top = _INSET_MARGIN[0], _INSET_MARGIN[1] + _CAPTION_HEIGHT
    corners = np.array([(right, bottom), (left, bottom), (left, top)])
    welds = display.welds_on_show
    handles = display.handles.positions if display.handles else welds[:0]
    pixels = view.project(np.vstack([welds[:: 1 + len(welds) // _MOST_AVOIDED], handles]))
    offsets = np.abs(pixels - (corners + size / 2)[:, None])
    hidden = (offsets < size / 2 + _INSET_CLEARANCE / 2).all(axis=2).sum(axis=1)
    return corners[hidden.argmin()], size


def framing_beside_inset(display: SceneDisplay, view: View, points: Array) -> View:
    """The view that some points fill, or its left part if the small view would hide any."""
    whole, box = view.framing(points), _usual_inset_box(display, view)
    if box is None or not (whole.project(points) > box[0] - _INSET_CLEARANCE).all(axis=1).any():
        return whole
    return view.framing(points, spare=min(1 - box[0][0] / view.size[0], 0.5))


def inset_frame(name: str, corner: Array, size: Array, hovered: bool) -> list[Item]:
    """The border and the camera's name round the small view."""
    colour = rgba(THEME.camera if hovered else THEME.muted)
    return [
        Lines(rectangle(corner - 1, corner + size + 1), colour, 1.4, Space.SCREEN),
        Label(name[:30], corner - (0, 3), rgba(THEME.camera), (0, 1)),
    ]


def caption(display: SceneDisplay, view: View, time: float) -> str:
    """Which camera the view looks through, and whether it has since been moved off it."""
    if not view.through:
        return ""
    own = framed_view(display.current_body(view.through, time), view.size, view.up)
    moved = not (np.allclose(own.axes, view.axes) and np.allclose(own.eye, view.eye, 1e-12))
    name = view.through[:50]
    return f"Moved off {name}: K keys it here" if moved else f"Through {name}"


def lens_text(body: Body) -> str:
    """A camera's name, with its focal length if it has one."""
    lens, name = body.obj.authored.lens, body.obj.name[:50]
    if lens.projection != "perspective":
        return name
    return f"{name}  ·  {lens.focal_length(body.value('field_of_view'))[0]:.0f} mm"
