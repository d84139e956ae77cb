"""Draws a draw list with OpenGL 3.3 core, into whichever framebuffer is bound."""

from collections.abc import Callable, Generator, Sequence
from math import isfinite

import numpy as np
from OpenGL import GL

from ...model.arrays import Array
from ..cube import FACE_NAMES
from ..draw_list import Cubes, Drawing, Inset, Item, Label, Lines, Markers, Solid, Space, is_scan
from ..splat_order import SeenScan
from ..theme import THEME, rgba
from ..view import View
from .meshes import CloudPart
from .resources import Coverage, InstanceBuffer, Program, Texture
from .splats import SplatPainter
from .surfaces import Blended, GroundShadow, SurfacePainter

# Takes a text, its height in pixels and whether it is bold. Returns each pixel's opacity.
TextRasteriser = Callable[[str, int, bool], Coverage]
Batch = Lines | Markers
Step = Item | GroundShadow | Blended

LABEL_HEIGHT = 11  # pixels
FAINT = 0.3  # the opacity of what shows through an object
_FACE_PIXELS = 128  # the side of the texture for one face of a cube
_MOST_LABELS = 256  # textures of text to keep
_PROGRAMS = "lines", "markers", "label"
# The widths of the attributes: two ends and a colour; or a point, a colour and a shape.
_LAYOUTS = {Lines: (3, 3, 4), Markers: (3, 4, 1)}


class Renderer:
    """Holds the shaders and uploaded items, which last as long as its context.

    That context must be current whenever it is used.
    """

    def __init__(self, rasterise: TextRasteriser, oversampling: int = 1) -> None:
        """`oversampling` is how many of the screen's pixels a side make one of the picture's."""
        self._rasterise, self._oversampling = rasterise, oversampling
        self._splats: SplatPainter | None = None  # made for the first scan, as it is slow to make
        self._programs = {name: Program(name) for name in _PROGRAMS}
        self._surfaces = SurfacePainter(Texture(np.hstack(list(map(self._face_name, FACE_NAMES)))))
        self._quad = InstanceBuffer(())
        self._quad.fill(np.zeros((1, 1)))
        self._uploaded: dict[Batch, tuple[InstanceBuffer, Array]] = {}
        self._spare: dict[type, list[InstanceBuffer]] = {Lines: [], Markers: []}
        self._labels: dict[tuple[str, int], Texture] = {}

    def _face_name(self, name: str) -> Coverage:
        coverage = self._rasterise(name, _FACE_PIXELS * 3 // 8, True)[:_FACE_PIXELS, :_FACE_PIXELS]
        room = _FACE_PIXELS - np.array(coverage.shape)
        return np.pad(coverage, np.stack([room // 2, room - room // 2], axis=1))

    def draw(self, items: Sequence[Item], view: View, pixel_ratio: float = 1.0) -> None:
        """Draw a new picture of some items, with `pixel_ratio` pixels for each of the view's."""
        _finish(self.drawing(items, view, pixel_ratio))

    def drawing(
        self, items: Sequence[Item], view: View, pixel_ratio: float, inset: Inset | None = None
    ) -> Drawing:
        """Like `draw`, with pauses, and with any small picture over the large one."""
        yield 0.0
        self._ratio = pixel_ratio
        self.keep_only([*items, *(inset.items if inset else ())])
        yield 0.0
        yield from self._draw_main((yield from self._begin(items, view)))
        if inset:
            yield from self._draw_inset(inset)
        if error := GL.glGetError():
            raise RuntimeError(f"OpenGL reported error {error:#x}")

    def draw_over(self, items: Sequence[Item], view: View) -> None:
        """Add some flat items, such as labels, to a picture that is already there."""
        _finish(self._draw_over(items, view))

    def _draw_over(self, items: Sequence[Item], view: View) -> Drawing:
        yield from self._draw_items((yield from self._begin(items, view)))

    def _draw_main(self, items: Sequence[Step]) -> Drawing:
        self._clear()
        if any(map(is_scan, items)):  # Splats write no depth, so all that may hide them goes first.
            yield from self._draw_items(items)
            return
        still = [each for each in items if getattr(each, "still", False)]
        yield from self._draw_items(still)
        yield from self._draw_items([each for each in items if not getattr(each, "still", False)])

    def _draw_inset(self, inset: Inset, cloud_part: CloudPart | None = None) -> Drawing:
        (left, top), size = inset.corner, inset.view.size
        box = np.multiply((left, self._view.size[1] - top - size[1], *size), self._ratio)
        steps = yield from self._begin(inset.items, inset.view)
        for limit in (GL.glViewport, GL.glScissor):
            limit(*box.round().astype(int).tolist())
        GL.glEnable(GL.GL_SCISSOR_TEST)
        self._clear()
        try:
            yield from self._draw_items(steps, cloud_part)
        finally:
            GL.glDisable(GL.GL_SCISSOR_TEST)

    def _begin(self, items: Sequence[Item], view: View) -> Generator[float, None, list[Step]]:
        """Take up a view, and return all the steps that draw some items in it."""
        self._view = view
        self._screen: Array = np.round(np.array(view.size, float) * self._ratio)
        GL.glEnable(GL.GL_BLEND)
        over = GL.GL_ONE_MINUS_SRC_ALPHA  # The screen holds colours that are premultiplied.
        GL.glBlendFuncSeparate(GL.GL_SRC_ALPHA, over, GL.GL_ONE, over)
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glEnable(GL.GL_PROGRAM_POINT_SIZE)
        return [*(yield from self._surfaces.begin(items, view, self._ratio)), *items]

    def _clear(self) -> None:
        GL.glClearColor(*(self._view.look.background or rgba(THEME.viewport)))
        GL.glDepthMask(True)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)

    def _draw_items(self, items: Sequence[Step], cloud_part: CloudPart | None = None) -> Drawing:
        covered = any(map(is_opaque, items))
        scans = SeenScan.among(items, self._view)
        # Whatever is opaque goes first, as only it writes depth.
        for item in sorted(items, key=_place_among_splats if scans else lambda x: not is_opaque(x)):
            yield 0.0
            GL.glDepthMask(is_opaque(item))
            if is_scan(item):
                if item is scans[0].solid:
                    self._splats = self._splats or SplatPainter()
                    self._draw_scans(self._splats, scans, cloud_part or CloudPart(), covered)
            elif isinstance(item, Solid):
                yield from self._surfaces.draw_solid(item, cloud_part or CloudPart())
            elif isinstance(item, Cubes):
                self._surfaces.draw_cubes(item)
            elif isinstance(item, GroundShadow):
                self._surfaces.draw_ground()
            elif isinstance(item, Blended):
                yield from self._surfaces.draw_blended(item)
            elif isinstance(item, Label):
                self._draw_label(item)
            elif len(_points(item)):
                self._draw_batch(item, may_be_hidden=covered or not item.still)
                if isinstance(item, Lines) and item.fade:
                    GL.glFlush()  # The grid is most of the work, which can go on beside the rest.

    def _draw_scans(
        self, painter: SplatPainter, scans: list[SeenScan], part: CloudPart, covered: bool
    ) -> None:
        if part.number is None and part.parts > 1:
            painter.draw_draft(scans, self._screen, 1 / part.parts)
        elif covered or self._oversampling == 1:
            painter.draw_part(scans, self._screen, part.number or 0, part.parts, self._oversampling)
        else:
            # Splats are smooth as they are. Only the edges of what hides them need oversampling.
            with painter.shrunk(self._screen, self._oversampling, False, False) as screen:
                painter.draw_part(scans, screen, 0, 1)

    def keep_only(self, items: Sequence[Item]) -> None:
        """Free the GPU data of items that are not among these, or keep it for reuse."""
        for batch in self._uploaded.keys() - {each for each in items if isinstance(each, Batch)}:
            self._spare[type(batch)].append(self._uploaded.pop(batch)[0])
        shown = [each.geometry for each in items if isinstance(each, Solid)]
        if self._splats:
            self._splats.keep_only(each.splats for each in shown if each.splats)
        self._surfaces.meshes.keep_only(part for geometry in shown for part in geometry.parts)
        if len(self._labels) > _MOST_LABELS:
            while self._labels:
                self._labels.popitem()[1].delete()

    def _draw_batch(self, batch: Batch, may_be_hidden: bool) -> None:
        buffer, origin = self._uploaded.get(batch) or self._upload(batch)
        if isinstance(batch, Lines):
            program = self._programs["lines"]
            program.use(width=batch.width * self._ratio, inverse_fade=batch.fade and 1 / batch.fade)
        else:
            program, outline = self._programs["markers"], rgba(THEME.field, 0.85 * batch.outlined)
            program.use(size=batch.size * self._ratio, pixel_ratio=self._ratio, outline=outline)
        # Lifted a little towards the eye, so that a line on a surface is not half buried in it.
        lift, to_clip = (
            2e-6 if self._view.orthographic else 2e-5,
            self._to_clip(batch.space, origin),
        )
        program.use(to_clip=to_clip, screen=self._screen, opacity=1, lift=lift)
        in_depth = batch.space in (Space.SOLID, Space.GHOSTED)
        GL.glDepthFunc(GL.GL_LEQUAL if in_depth else GL.GL_ALWAYS)
        buffer.draw()
        if batch.space == Space.GHOSTED and may_be_hidden:
            program.use(opacity=FAINT)
            GL.glDepthFunc(GL.GL_GREATER)
            buffer.draw()

    def _to_clip(self, space: Space, origin: Array) -> Array:
        if space != Space.SCREEN:
            return self._view.clip_matrix(origin)
        x, y = 2 / self._view.size[0], -2 / self._view.size[1]
        rows = (x, 0, 0, x * origin[0] - 1), (0, y, 0, y * origin[1] + 1), (0,) * 4, (0, 0, 0, 1)
        return np.array(rows)

    def _upload(self, batch: Batch) -> tuple[InstanceBuffer, Array]:
        points, spare = _points(batch), self._spare[type(batch)]
        rows = np.zeros((len(points), sum(_LAYOUTS[type(batch)])))
        origin = batch.fade_centre if isinstance(batch, Lines) and batch.fade else points[0, 0]
        for end in range(points.shape[1]):
            rows[:, 3 * end : 3 * end + points.shape[2]] = points[:, end] - origin
        if isinstance(batch, Lines):
            rows[:, 6:] = batch.colours
        else:
            rows[:, 3:7], rows[:, 7] = batch.colours, batch.shapes
        buffer = spare.pop() if spare else InstanceBuffer(_LAYOUTS[type(batch)])
        buffer.fill(rows)
        self._uploaded[batch] = buffer, origin
        return buffer, origin

    def _draw_label(self, label: Label) -> None:
        x, y = (label.pixel * self._ratio).tolist()
        if not isfinite(x + y):
            return
        key = label.text, round(LABEL_HEIGHT * self._ratio)
        if key not in self._labels:
            self._labels[key] = Texture(self._rasterise(*key, False))
        texture = self._labels[key]
        (width, height), (left, above) = texture.size, label.anchor
        box = round(x - width * left), round(y - height * above), width, height
        program, halo = self._programs["label"], rgba(THEME.viewport, 0.85 if label.halo else 0)
        program.use(box=box, screen=self._screen, tint=label.colour, halo=halo)
        texture.bind()
        GL.glDepthFunc(GL.GL_ALWAYS)
        self._quad.draw()


def _finish(drawing: Drawing) -> None:
    for _ in drawing:
        pass


def is_opaque(item: Step) -> bool:
    """Whether an item hides what is behind it, and so writes depth."""
    return isinstance(item, Solid | Cubes) and item.opacity == 1 and not is_scan(item)


def is_beneath_splats(item: Step) -> bool:
    """Whether an item is drawn before splats: what is opaque, and lines that objects hide."""
    is_solid_line = isinstance(item, Lines) and item.space == Space.SOLID
    return is_opaque(item) or is_solid_line or isinstance(item, GroundShadow)


def _place_among_splats(item: Step) -> tuple[bool, ...]:
    return not is_opaque(item), not is_beneath_splats(item), not is_scan(item)


def _points(batch: Batch) -> Array:
    return batch.ends if isinstance(batch, Lines) else batch.points[:, None]
