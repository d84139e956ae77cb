"""Meshes and point clouds on the GPU, each uploaded once and kept while it is drawn."""

import ctypes
from collections.abc import Iterable
from math import ceil
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL

from ...model.arrays import Array, Flags, Indices, runs_of
from ...model.runtime.caching import cached_property
from ...model.scene.geometry import Part
from ...model.scene.materials import MapRole, Sampling, TextureMap
from ..mesh_pools import JoinedPart
from .resources import Texture, lay_out_rows

# The texture unit of each map, which is also the place of its coordinates among the attributes.
MAP_UNITS: dict[MapRole, int] = {role: unit for unit, role in enumerate(get_args(MapRole), 4)}
COPY_COLUMNS = 3, 4, 3, 4, 3, 3, 3  # origin, rotation, scale, tint with glow, the parent's axes
_FIRST_FREE = max(MAP_UNITS.values()) + 1  # attribute, for copies or for the pieces of a pool
_MOST_SORTED = 200_000  # triangles of one part; more would take too long in each frame


class CloudPart(NamedTuple):
    """How much of a cloud or a large mesh to draw: the part with this number, of some equal parts.

    With no number it is a sample of the same size from all over a cloud, or a mesh's draft.
    """

    number: int | None = 0
    parts: int = 1


class MeshBuffer:
    """The vertices of one part of a mesh or a cloud, on the GPU."""

    def __init__(self, part: Part) -> None:
        # Offsets from a point of the mesh stay exact in 32 bits, even in map coordinates.
        self.origin = part.positions[0]
        self._part, self._array = part, GL.glGenVertexArrays(1)
        self._buffers: list[int] = []
        self._samples: dict[int, int] = {}  # buffers of indices, by their length
        self._drafts: dict[int, int] = {}  # buffers of their indices, by their length
        self._copies: int | None = None  # the buffer with a row for each copy
        self._count = 1  # of those rows
        self._chosen: Flags = np.empty(0, bool)  # which pieces of a joined part to draw
        self._piece_starts: dict[int, Indices] = {}  # among its own triangles or a draft's
        GL.glBindVertexArray(self._array)
        columns = (part.positions - self.origin, part.normals, part.colours, part.uvs)
        maps = {MAP_UNITS[role]: each.uvs for role, each in part.material.maps.items()}
        pieces = {_FIRST_FREE: part.pieces[:, None]} if isinstance(part, JoinedPart) else {}
        for place, column in (*enumerate(columns), *maps.items(), *pieces.items()):
            if column is not None:
                in_bytes = column.dtype == np.uint8
                self._upload(GL.GL_ARRAY_BUFFER, column if in_bytes else column.astype(np.float32))
                kind = GL.GL_UNSIGNED_BYTE if in_bytes else GL.GL_FLOAT
                GL.glEnableVertexAttribArray(place)
                width, start = column.shape[1], ctypes.c_void_p()
                GL.glVertexAttribPointer(place, width, kind, in_bytes, 0, start)
        if part.triangles is not None:
            self._upload(GL.GL_ELEMENT_ARRAY_BUFFER, part.triangles.astype(np.uint32))
            self._whole = self._buffers[-1]

    def _upload(self, target: int, rows: np.ndarray) -> None:
        self._buffers.append(GL.glGenBuffers(1))
        GL.glBindBuffer(target, self._buffers[-1])
        GL.glBufferData(target, rows.nbytes, np.ascontiguousarray(rows), GL.GL_STATIC_DRAW)

    @cached_property
    def centre(self) -> Array:
        """The middle of its bounds."""
        return (self._part.positions.min(axis=0) + self._part.positions.max(axis=0)) / 2

    @cached_property
    def _triangle_centres(self) -> Array:
        return self._part.positions[self._part.triangles].mean(axis=1) - self.origin

    def sort_along(self, direction: Array) -> None:
        """From now on, draw its triangles in the order in which they lie along a direction."""
        if (triangles := self._part.triangles) is not None and len(triangles) <= _MOST_SORTED:
            rows = triangles[(self._triangle_centres @ direction).argsort()].astype(np.uint32)
            GL.glBindVertexArray(self._array)
            GL.glBufferSubData(GL.GL_ELEMENT_ARRAY_BUFFER, 0, rows.nbytes, rows)

    def place_copies(self, rows: Array | None) -> None:
        """From now on, draw it once for each of some `COPY_COLUMNS`, or with None just once."""
        self._count = 1 if rows is None else len(rows)
        if rows is None:
            return
        if self._copies is None:
            GL.glBindVertexArray(self._array)
            self._upload(GL.GL_ARRAY_BUFFER, rows[:1])
            self._copies = self._buffers[-1]
            lay_out_rows(COPY_COLUMNS, _FIRST_FREE, by_instance=True)
        data = np.ascontiguousarray(rows, np.float32)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self._copies)
        GL.glBufferData(GL.GL_ARRAY_BUFFER, data.nbytes, data, GL.GL_DYNAMIC_DRAW)

    def choose_pieces(self, chosen: Flags) -> None:
        """From now on, draw only some pieces of a joined part."""
        self._chosen = chosen

    def draw(self, cloud_part: CloudPart, draft: Indices | None = None) -> None:
        """Draw some of its points, its triangles or a `draft` of those, with the program in use."""
        GL.glBindVertexArray(self._array)
        # What a part does not have: no normal, which means flat faces, and white.
        GL.glVertexAttrib3f(1, 0, 0, 0)
        GL.glVertexAttrib4f(2, 1, 1, 1, 1)
        total, (number, parts) = len(self._part.positions), cloud_part
        if (triangles := self._part.triangles if draft is None else draft) is not None:
            first, end = (len(triangles) * ((number or 0) + end) // parts for end in (0, 1))
            (self._draw_triangles if draft is None else self._draw_draft)(triangles, first, end)
        elif number is None and total >= parts > 1:
            self._bind_sample(total // parts, parts)
            GL.glDrawElements(GL.GL_POINTS, total // parts, GL.GL_UNSIGNED_INT, None)
        else:
            first, end = (total * ((number or 0) + end) // parts for end in (0, 1))
            GL.glDrawArrays(GL.GL_POINTS, first, end - first)

    def _draw_draft(self, triangles: NDArray[np.integer], first: int, end: int) -> None:
        if len(triangles) not in self._drafts:
            self._upload(GL.GL_ELEMENT_ARRAY_BUFFER, triangles.astype(np.uint32))
            self._drafts[len(triangles)] = self._buffers[-1]
        GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, self._drafts[len(triangles)])
        self._draw_triangles(triangles, first, end)
        GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, self._whole)

    def _draw_triangles(self, triangles: NDArray[np.integer], first: int, end: int) -> None:
        if isinstance(self._part, JoinedPart):
            self._draw_pieces(self._starts_among(self._part, triangles).clip(first, end))
            return
        indices, start = 3 * (end - first), ctypes.c_void_p(12 * first)  # The start is in bytes.
        GL.glDrawElementsInstanced(GL.GL_TRIANGLES, indices, GL.GL_UNSIGNED_INT, start, self._count)

    def _starts_among(self, part: JoinedPart, triangles: NDArray[np.integer]) -> Indices:
        """The first triangle of each piece, and then the number of them all."""
        if len(triangles) not in self._piece_starts:
            owners = part.pieces[triangles[:, 0]]
            self._piece_starts[len(triangles)] = owners.searchsorted(range(len(part.members) + 1))
        return self._piece_starts[len(triangles)]

    def _draw_pieces(self, starts: Indices) -> None:
        """Draw each run of chosen pieces as one range."""
        firsts, ends = starts[runs_of(self._chosen)].T
        counts, places = (3 * (ends - firsts)).astype(np.int32), (12 * firsts).astype(np.uintp)
        offsets = places.ctypes.data_as(ctypes.POINTER(ctypes.c_void_p))
        GL.glMultiDrawElements(GL.GL_TRIANGLES, counts, GL.GL_UNSIGNED_INT, offsets, len(counts))

    def _bind_sample(self, count: int, stride: int) -> None:
        if count not in self._samples:
            # An even stride would show the rows of a scan as stripes.
            rows = np.arange(count) * stride + np.random.default_rng(0).integers(stride, size=count)
            self._upload(GL.GL_ELEMENT_ARRAY_BUFFER, rows.astype(np.uint32))
            self._samples[count] = self._buffers[-1]
        GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, self._samples[count])

    def delete(self) -> None:
        """Free its memory on the GPU."""
        GL.glDeleteBuffers(len(self._buffers), self._buffers)
        GL.glDeleteVertexArrays(1, [self._array])


class Meshes:
    """The buffers and textures of all the meshes and clouds that are being drawn."""

    def __init__(self) -> None:
        self._buffers: dict[Part, MeshBuffer] = {}
        # By the identity of pixels, which parts share. The pixels are held so that it stays theirs.
        self._textures: dict[tuple[int, Sampling], tuple[Texture, object]] = {}

    def keep_only(self, parts: Iterable[Part]) -> None:
        """Free the buffers and textures of all other parts than these."""
        kept = set(parts)
        for part in self._buffers.keys() - kept:
            self._buffers.pop(part).delete()
        used = {(id(x.pixels), x.sampling) for part in kept for x in _maps(part).values()}
        for key in self._textures.keys() - used:
            self._textures.pop(key)[0].delete()

    def has(self, part: Part) -> bool:
        """Whether a part is on the GPU already."""
        return part in self._buffers

    def bound(self, part: Part) -> MeshBuffer:
        """A part's buffer, uploaded on first use, with its textures bound."""
        if part not in self._buffers:
            self._buffers[part] = MeshBuffer(part)
        for unit, (pixels, _, sampling) in _maps(part).items():
            GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
            if (key := (id(pixels), sampling)) not in self._textures:
                skip = ceil(max(pixels.shape) / int(GL.glGetIntegerv(GL.GL_MAX_TEXTURE_SIZE)))
                self._textures[key] = Texture(pixels[::skip, ::skip], sampling), pixels
            self._textures[key][0].bind()
        GL.glActiveTexture(GL.GL_TEXTURE0)
        return self._buffers[part]


def _maps(part: Part) -> dict[int, TextureMap]:
    """All of a part's textures, by their unit."""
    maps = {MAP_UNITS[role]: each for role, each in part.material.maps.items()}
    if part.texture is not None and part.uvs is not None:
        maps[0] = TextureMap(part.texture, part.uvs, part.material.sampling)
    return maps
