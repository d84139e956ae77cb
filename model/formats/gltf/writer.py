"""A scene as glTF nodes. The node with an object's name always has that object's pose.

What a node cannot hold goes to one more beside it: a pivot or a far origin above it, and a turned
lens or a far mesh below it.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...arrays import Array
from ...errors import WeldlineError
from ...evaluation.scene import Scene
from ...fitting.error_budget import channel_values
from ...rotation import quaternion
from ...scene.geometry import Geometry
from ...scene.names import unique_names
from ...scene.objects import CHANNELS, SceneObject, TrackId
from ..exchange import Routine, Source, Target
from ..export_report import delayed, turned
from ..meshes.colours import linear_slope, to_linear
from .builder import Builder, Json
from .clip_writer import ClipWriter
from .clips import as_track
from .keying import POSE, Keying
from .mesh_writer import MeshWriter
from .reader import read
from .reel import Conversion
from .report import report
from .rounding import centre_if_far
from .schema import SHAPE_PREFIX

# glTF's field of view lies strictly between none and half a turn, and its near plane is not zero.
_NARROWEST, _WIDEST, _NEAREST = 1e-6, np.pi - 1e-6, 1e-6
_ORTHOGRAPHIC_DEPTH = 10_000.0


def export(target: Target, binary: bool) -> bytes:
    """The scene, or the chosen objects of it, as a GLB or a glTF file."""
    keying = Keying(target, target.options.names, linear=target.options.for_blender)
    writer = _Writer(target, keying)
    data = writer.builder.packed(binary)
    if (start := target.scene.start) < 0:
        target.notes.append(f"Every time is {-start:g} s later, as a clip starts at 0.")
    played = writer.played(read(Source(data, target.path)))
    names = target.options.names or [each.name for each in keying.scene]
    held = {
        name: tuple(each for each in CHANNELS if each in POSE or (name, each) in keying.written)
        for name in names
    }
    report(target, keying, played, held, f"Wrote {writer.clip.key_count:,} keys.")
    if not writer.clip.suits_blender:
        target.notes.append(
            Routine("To play it as closely in Blender, use Keys for Blender (--for-blender).")
        )
    return data


class _Writer:
    def __init__(self, target: Target, keying: Keying) -> None:
        self.builder, self._target, self._keying = Builder(), target, keying
        self.clip, scene = ClipWriter(self.builder, target, keying), keying.scene
        self._meshes = MeshWriter(self.builder, target.options.tolerance)
        # Upside down, the half turn is about X, as it is the quarter turn from Z.
        upside_down = scene.up == "-y"
        turn = quaternion.aligning(scene.up_vector, (0, 1, 0))
        self.upright: Array = np.array([0.0, 1, 0, 0]) if upside_down else turn
        self._nodes = self.builder.lists["nodes"]
        self._nodes += [{"name": _text(each.name)} for each in scene]
        places, roots = {each.name: index for index, each in enumerate(scene)}, list[int]()
        for index, each in enumerate(scene):
            siblings = roots if each.parent is None else self._children(places[each.parent])
            siblings.append(self._pose(each, index))
            if target.options.names is None or each.name in target.options.names:
                self._show(each, index)
        unique = unique_names(node["name"] for node in self._nodes)
        for node, name in zip(self._nodes, unique, strict=True):
            node["name"] = name
        self.builder.add("scenes", {"nodes": roots} if roots else {})
        self.clip.finish(_text(scene.clip_name or target.path.stem))

    def played(self, read_back: Scene) -> Scene:
        """The scene that the file plays, with the original's names, clock and axes again.

        A zoom or a tint is put on its object, where the file has it on a camera or a material.
        """
        own = [each.name for each in self._keying.scene]
        names = unique_names([*own, *["extra"] * (len(read_back.objects) - len(own))])
        renamed = dict(zip((each.name for each in read_back), names, strict=True))
        objects = []
        for obj, name in zip(read_back, names, strict=True):
            obj = replace(obj, name=name, parent=obj.parent and renamed[obj.parent])
            for channel in ("field_of_view", "colour"):
                if keys := self._keying.written.get(TrackId(name, channel)):
                    obj = obj.with_track(channel, as_track(channel, keys))
            obj = obj if obj.parent else turned(obj, quaternion.conjugate(self.upright))
            objects.append(delayed(obj, self.clip.start))
        return replace(read_back, objects=tuple(objects))

    def _children(self, node: int) -> list[int]:
        return self._nodes[node].setdefault("children", [])

    def _extra(self, beside: SceneObject, role: str, **fields: object) -> int:
        return self.builder.add("nodes", {"name": _text(f"{beside.name} {role}"), **fields})

    def _below(self, node: int, holder: SceneObject, role: str, **fields: object) -> int:
        self._children(node).append(child := self._extra(holder, role, **fields))
        return child

    def _pose(self, holder: SceneObject, named: int) -> int:
        """Place and animate an object. Returns the node that its parent holds."""
        turn = self.upright if holder.parent is None else quaternion.IDENTITY
        axes, pivot = quaternion.to_matrix(turn).round(), np.array(holder.pivot)
        origin, moved = np.zeros(3), named
        if holder.position is not None and len(holder.position) > 1:
            places = (channel_values(holder, "position") + pivot) @ axes.T
            origin = centre_if_far(
                places, self._keying.allowances[TrackId(holder.name, "position")]
            )
        if pivot.any():
            self._nodes[named]["translation"] = (-pivot).tolist()
            moved = self._extra(holder, "pivot", children=[named])
        conversions: tuple[Conversion, ...] = (
            lambda jet: [(jet[0] + pivot) @ axes.T - origin, *(v @ axes.T for v in jet[1:])],
            lambda jet: [quaternion.multiply(turn, part) for part in jet],
            list,
        )
        position, rotation, scale = (
            self.clip.at_start(holder, channel, convert)
            for channel, convert in zip(POSE, conversions, strict=True)
        )
        for name, value, default in (
            ("translation", position, 0),
            ("rotation", np.roll(rotation, -1).clip(-1, 1), (0, 0, 0, 1)),
            ("scale", scale, 1),
        ):
            if (value != default).any():
                self._nodes[moved][name] = value.tolist()
        for channel, convert in zip(POSE, conversions, strict=True):
            self.clip.add(channel, moved, self.clip.keys(holder, channel, convert))
        if not origin.any():
            return moved
        self._target.notes.append(
            f"{holder.name!r} is far out, so it moves within a parent that stands there."
            " A player that works in float32 must reset that parent to play it steadily."
        )
        return self._extra(holder, "origin", translation=origin.tolist(), children=[moved])

    def _show(self, holder: SceneObject, node: int) -> None:
        if holder.traits.has_lens:
            self._camera(holder, node)
        elif geometry := self._geometry(holder):
            name = Path(holder.asset.path).stem if holder.asset else ""
            tint = self.clip.keys(holder, "colour", _in_linear_light)
            written = self._meshes.mesh(
                geometry,
                SHAPE_PREFIX + holder.kind if holder.traits.shape else _text(f"{name} mesh"),
                self.clip.at_start(holder, "colour", list),
                shared=tint is None,
            )
            for material, colour in written.materials.items():
                self.clip.add_tint(material, colour, tint)
            if written.origin.any():
                node = self._below(node, holder, "mesh", translation=written.origin.tolist())
            self._nodes[node]["mesh"] = written.mesh

    def _geometry(self, holder: SceneObject) -> Geometry | None:
        if holder.traits.is_bare:
            return None
        if holder.hidden:
            self._target.notes.append(f"{holder.name!r} is hidden, so it has no mesh.")
            return None
        if shape := holder.traits.shape:
            return shape()
        assert holder.asset is not None
        try:
            return self._target.load_geometry(holder.asset)
        except WeldlineError as error:
            self._target.notes.append(f"{holder.name!r} has no mesh. {error}.")
            return None

    def _camera(self, holder: SceneObject, node: int) -> None:
        lens, near = holder.lens, max(holder.lens.near, _NEAREST)
        depth: Json = {"znear": near} | ({"zfar": lens.far} if (lens.far or 0) > near else {})
        if lens.projection == "orthographic":
            size = {"xmag": lens.width / 2, "ymag": lens.height / 2}
            box = size | {"zfar": max(_ORTHOGRAPHIC_DEPTH, 2 * near)} | depth
            camera = self.builder.add("cameras", {"type": "orthographic", "orthographic": box})
        else:
            if lens.projection != "perspective":
                self._target.notes.append(
                    f"{holder.name!r} is a perspective camera, as glTF has no {lens.projection}."
                )
            zoom = holder.field_of_view
            if (widest := np.max(zoom.values if zoom else holder.rest.field_of_view)) > np.pi:
                self._target.notes.append(
                    f"{holder.name!r} has a field of view of {widest:g} radians, "
                    "which is cut to under half a turn."
                )
            opening = self.clip.at_start(holder, "field_of_view", _within_view).item()
            view = {"yfov": opening, "aspectRatio": lens.aspect} | depth
            camera = self.builder.add("cameras", {"type": "perspective", "perspective": view})
            self.clip.add(
                "field_of_view", camera, self.clip.keys(holder, "field_of_view", _within_view)
            )
        if lens.looks != "-z":
            node = self._below(
                node, holder, "lens", rotation=np.roll(lens.to_graphics, -1).tolist()
            )
        self._nodes[node]["camera"] = camera


def _within_view(jet: list[Array]) -> list[Array]:
    value = jet[0].clip(_NARROWEST, _WIDEST)
    return [value, *(rate * (value == jet[0]) for rate in jet[1:])]


def _in_linear_light(jet: list[Array]) -> list[Array]:
    slope = linear_slope(jet[0]) * (jet[0] == jet[0].clip(0, 1))
    return [to_linear(jet[0]), *(rate * slope for rate in jet[1:])]


def _text(name: str) -> str:
    """A name taken from a file's may hold bytes that are not text."""
    return name.encode(errors="replace").decode()
