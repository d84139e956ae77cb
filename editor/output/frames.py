"""Draws a shot's frames, and hands them on so that drawing, reading and encoding all overlap."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from ...render.curved_lens import CurvedLens
from ...render.gl.offscreen import Framebuffer, Pixels
from ...render.gl.renderer import Renderer
from ...render.shot import Shot
from ...render.view import View
from ..viewport.text_rendering import render_text

# Up to this side, a single picture can afford 16 samples a pixel instead of 4.
_FINEST_SIDE = 1280
_MOST_WAITING_BYTES = 2**28  # of frames that have been drawn and not yet encoded


class FrameDrawer:
    """Draws frames with the viewport's renderer. It needs a current OpenGL context."""

    def __init__(self, shot: Shot, fps: float, single: bool) -> None:
        """A `single` picture is drawn more finely than the frames of a film."""
        self._shot, self._fps = shot, fps
        single = single and not shot.motion_blur
        # The faces of a curved lens's cube map may be much larger than its picture.
        curved = any(shot.scene[each].lens.is_curved for each in shot.used_cameras)
        finest = single and max(shot.size) <= _FINEST_SIDE and not curved
        # Multisampling smooths only the edges of triangles, but shades each pixel just once.
        fine_grained = single or any(each.is_cloud for each in shot.geometries.values())
        self._halvings = 2 if finest else int(fine_grained)
        self._buffer = Framebuffer(shot.size, self._halvings)
        self._faces: dict[int, Framebuffer] = {}  # of a curved lens's cube map, by their side
        self._renderer = Renderer(render_text, self._buffer.oversampling)

    def frames(self, times: Iterable[float]) -> Iterator[Pixels]:
        """The frame at each time. Each is read back while the next is being drawn."""
        reading: Callable[[], Pixels] | None = None
        for time in times:
            self._draw(time)
            earlier, reading = reading, self._buffer.start_reading()
            if earlier:
                yield earlier()
        if reading:
            yield reading()

    def _draw(self, time: float) -> None:
        shot, buffer = self._shot, self._buffer
        moments = shot.exposure_times(time, self._fps)
        for count, moment in enumerate(moments):
            (items, view), burn_in = shot.at(moment, time), shot.burn_in_items(time, self._fps)
            if lens := shot.curved_lens(view, moment):
                self._draw_faces(lens, view, moment)
                self._renderer.draw_over(burn_in, view)
            else:
                buffer.bind()
                self._renderer.draw(items + burn_in, view, shot.pixel_ratio * buffer.oversampling)
            buffer.resolve(count, len(moments), in_linear_light=not shot.is_transparent)

    def _draw_faces(self, lens: CurvedLens, view: View, moment: float) -> None:
        """Draw each face of a cube map in turn, and warp it into the picture."""
        shot, side = self._shot, lens.face_side(self._shot.size)
        if side not in self._faces:
            self._faces[side] = Framebuffer((side, side), self._halvings)
        for axes, face in lens.faces(view, round(side / shot.pixel_ratio)):
            self._faces[side].bind()
            ratio = shot.pixel_ratio * self._buffer.oversampling
            self._renderer.draw(shot.items(face, moment), face, ratio)
            self._faces[side].warp_onto(self._buffer, lens, axes)


@contextmanager
def encoders(size: tuple[int, int], in_order: bool) -> Iterator[Callable[..., None]]:
    """Gives a function that runs work on other threads, and that waits while too much is queued.

    The work's errors are raised there, or on leaving the block, by when all of it is done.
    """
    room = max(_MOST_WAITING_BYTES // (4 * size[0] * size[1]), 1)
    threads = 1 if in_order else min(os.cpu_count() or 1, room)
    waiting = deque[Future[object]]()

    def submit(work: Callable[..., object], *arguments: object) -> None:
        while len(waiting) >= min(2 * threads + 2, room):
            waiting.popleft().result()
        waiting.append(pool.submit(work, *arguments))

    pool = ThreadPoolExecutor(threads)
    try:
        yield submit
        for each in waiting:
            each.result()
    finally:
        pool.shutdown(cancel_futures=True)
