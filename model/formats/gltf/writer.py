"""A scene as glTF nodes. The node with an object's name always has that object's pose.

What one node cannot hold goes to an extra one: a pivot or a far origin above it, and a turned lens
or a far mesh below it. For Blender, a camera's own node takes its pivot and its turn instead.
"""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...arrays import Array
from ...curves.jets import Jet
from ...errors import WeldlineError
from ...evaluation.scene import Scene
from ...fitting.error_budget import channel_values
from ...rotation import quaternion
from ...scene.channels import CHANNELS, TRANSFORM, Channel
from ...scene.geometry import Geometry
from ...scene.names import unique_names
from ...scene.objects import SceneObject, TrackId
from ..exchange import Routine, Source, Target
from ..export_report import delayed, turned
from .builder import Builder
from .camera_writer import camera_record
from .clip_copier import add_other_clips, add_to_own_clip
from .clip_writer import ClipWriter
from .clips import as_track
from .float32 import centre_if_far
from .keys_report import player_notes, report_keys
from .mesh_writer import MeshWriter
from .pass_through import PassThrough
from .players import KeyRates, key_rates
from .reader import read
from .scene_keys import LimitError, SceneKeys
from .schema import SHAPE_PREFIX

_HALF_TURN_ABOUT_X = np.array([0.0, 1, 0, 0])


def export(target: Target, binary: bool) -> bytes:
    """The scene, or the chosen objects of it, as a GLB or a glTF file."""
    if target.options.compact and target.options.for_blender:
        raise WeldlineError("choose either compact keys or keys for Blender, not both")
    *denser, sparsest = key_rates(target)
    for rates in denser:
        with suppress(LimitError):
            data, holds = _encoded(trial := replace(target, notes=[]), rates, binary)
            if holds:
                target.notes.extend(trial.notes)
                return data
    return _encoded(target, sparsest, binary)[0]


def _encoded(target: Target, rates: KeyRates, binary: bool) -> tuple[bytes, bool]:
    """The file with keys at some rates, and False if fewer keys might be more exact."""
    kept = PassThrough(builder := Builder(), target)
    target, linear = kept.as_in_files(), target.options.for_blender
    keys = SceneKeys(target, target.options.names, linear, lambda x: linear and x.traits.has_lens)
    writer = _NodeWriter(target, keys, builder, kept, rates)
    data = writer.builder.packed(binary)
    if (start := target.scene.start) < 0:
        target.notes.append(f"Every time is {-start:g} s later, as a clip starts at 0.")
    elif start > 0:
        target.notes.append(Routine(f"Every time is {start:g} s earlier, as a clip starts at 0."))
    held = {
        name: [each for each in CHANNELS if each in TRANSFORM or (name, each) in keys.written]
        for name in target.options.names or [obj.name for obj in keys.scene]
    }
    read_back = read(Source(data, target.path))
    # With no clip of its own, the file's first is one that was only carried over.
    played = writer.restored(read_back if writer.is_animated else _at_rest(read_back))
    holds = report_keys(target, keys, played, held, f"Wrote {writer.clip.key_count:,} keys.")
    target.notes.extend(player_notes(target, keys, rates))
    if kept.restore_numbers():
        data = builder.packed(binary)
    return data, holds or not any(map(keys.bears_limits, keys.written))


class _NodeWriter:
    """Builds the whole file. The first nodes are the objects, in the scene's order."""

    def __init__(
        self, target: Target, keys: SceneKeys, builder: Builder, kept: PassThrough, rates: KeyRates
    ) -> None:
        self.builder, self._target, self._keys, self._kept = builder, target, keys, kept
        self.clip, scene = ClipWriter(self.builder, target, keys, rates), keys.scene
        self._meshes = MeshWriter(self.builder, target.options.tolerance)
        # Upside down, the half turn is about X, as it is the quarter turn from Z.
        to_y = quaternion.aligning(scene.up_vector, (0, 1, 0))
        self._upright = _HALF_TURN_ABOUT_X if scene.up == "-y" else to_y
        self._upright_axes = quaternion.to_matrix(self._upright).round().T
        self._nodes = self.builder.lists["nodes"]
        self._nodes += [{"name": _valid_text(obj.name)} for obj in scene]
        places, roots = {obj.name: index for index, obj in enumerate(scene)}, list[int]()
        # Cameras whose own node is turned to look along -Z. A child of it has their own axes.
        self._own_axes = dict[str, Array]()
        for index, obj in enumerate(scene):
            if target.options.for_blender and obj.traits.has_lens and obj.lens.looks != "-z":
                self._own_axes[obj.name] = back = quaternion.conjugate(obj.lens.to_graphics)
                if scene.children(obj.name):
                    turn = np.roll(back, -1).tolist()
                    places[obj.name] = self._extra_child(index, obj, "axes", rotation=turn)
        kept.begin(scene)
        for index, obj in enumerate(scene):
            siblings = roots if obj.parent is None else self._children(places[obj.parent])
            siblings.append(self._add_transform(obj, index))
            if target.options.names is None or obj.name in target.options.names:
                self._add_content(obj, index)
        unique = unique_names(node["name"] for node in self._nodes)
        for node, name in zip(self._nodes, unique, strict=True):
            node["name"] = name
        self.clip.animate()
        kept.finish(roots)
        extras = add_to_own_clip(kept, self.clip)
        self.clip.finish(_valid_text(scene.clip_name or target.path.stem), extras)
        self.is_animated = bool(builder.lists["animations"])
        add_other_clips(kept, builder)

    def restored(self, read_back: Scene) -> Scene:
        """The scene that was read from the file, with the original's names, clock and axes again.

        A track that the file has on a camera or a material is put back on its object.
        """
        own = [obj.name for obj in self._keys.scene]
        names = unique_names([*own, *["extra"] * (len(read_back.objects) - len(own))])
        carriers = unique_names(("camera" for _ in self._own_axes), [*names, "camera"])
        carrier_of = dict(zip(self._own_axes, carriers, strict=True))
        renamed = {x.name: carrier_of.get(n, n) for x, n in zip(read_back, names, strict=True)}
        objects = []
        for obj, name in zip(read_back, names, strict=True):
            obj = replace(obj, name=renamed[obj.name], parent=obj.parent and renamed[obj.parent])
            for channel in CHANNELS.keys() - TRANSFORM:
                if keys := self._keys.written.get(TrackId(name, channel)):
                    obj = obj.with_track(channel, as_track(channel, keys))
            obj = obj if obj.parent else turned(obj, quaternion.conjugate(self._upright))
            objects.append(obj := delayed(obj, self.clip.start))
            if name in carrier_of:
                rest = replace(obj.rest, position=(0, 0, 0), scale=(1, 1, 1))
                still = replace(obj, position=None, rotation=None, scale=None, rest=rest)
                still = still.with_rest("rotation", self._own_axes[name])
                objects.append(replace(still, name=name, parent=obj.name))
        return replace(read_back, objects=tuple(objects))

    def _children(self, node: int) -> list[int]:
        return self._nodes[node].setdefault("children", [])

    def _extra_node(self, obj: SceneObject, role: str, **fields: object) -> int:
        return self.builder.add("nodes", {"name": _valid_text(f"{obj.name} {role}"), **fields})

    def _extra_child(self, node: int, obj: SceneObject, role: str, **fields: object) -> int:
        child = self._extra_node(obj, role, **fields)
        self._children(node).append(child)
        return child

    def _add_transform(self, obj: SceneObject, node: int) -> int:
        """Place and animate an object. Returns the node that goes under its parent."""
        turns = obj.parent is None and self._upright[0] != 1
        axes, pivot = self._upright_axes if turns else np.eye(3), np.array(obj.pivot)
        origin = np.zeros(3)
        if allowance := self._keys.allowances.get(TrackId(obj.name, "position")):
            origin = centre_if_far((channel_values(obj, "position") + pivot) @ axes, allowance)
        if pivot.any():
            self._nodes[node]["translation"] = (-pivot).tolist()
            node = self._extra_node(obj, "pivot", children=[node])

        placed, upright = (self._placed, self._turned) if turns else (list, list)

        def with_lens(jet: Jet) -> Jet:
            return upright([quaternion.multiply(part, obj.lens.to_graphics) for part in jet])

        self.clip.write(obj, "position", [node], placed, pivot @ axes - origin)
        self.clip.write(
            obj, "rotation", [node], with_lens if obj.name in self._own_axes else upright
        )
        self.clip.write(obj, "scale", [node])
        if not origin.any():
            return node
        self._target.notes.append(
            f"{obj.name!r} is far out, so it moves within a parent that stands there."
            " A player that works in float32 must reset that parent to play it steadily."
        )
        return self._extra_node(obj, "origin", translation=origin.tolist(), children=[node])

    def _placed(self, jet: Jet) -> Jet:
        return [part @ self._upright_axes for part in jet]

    def _turned(self, jet: Jet) -> Jet:
        return [quaternion.multiply(self._upright, part) for part in jet]

    def _add_content(self, obj: SceneObject, node: int) -> None:
        """Give an object its camera or its mesh, and write its channels beyond the transform."""
        owners = {"object": [node], "camera": [], "surface": []}
        self._kept.add_node(obj, self._nodes[node])
        if obj.traits.has_lens:
            owners["camera"] = [self._add_camera(obj, node)]
        elif geometry := self._geometry(obj):
            owners["surface"] = self._add_mesh(obj, node, geometry)
        for channel, traits in CHANNELS.items():
            if channel not in TRANSFORM and obj.has_channel(channel) and owners[traits.owner]:
                self.clip.write(obj, channel, owners[traits.owner])

    def _add_camera(self, obj: SceneObject, node: int) -> int:
        camera = self.builder.add("cameras", camera_record(obj, self._target.notes))
        self._kept.add_camera(obj, camera)
        if obj.lens.looks != "-z" and obj.name not in self._own_axes:
            rotation = np.roll(obj.lens.to_graphics, -1).tolist()
            node = self._extra_child(node, obj, "lens", rotation=rotation)
        self._nodes[node]["camera"] = camera
        return camera

    def _add_mesh(self, obj: SceneObject, node: int, geometry: Geometry) -> list[int]:
        """Returns the mesh's materials. Objects share them only if they always look alike."""
        surface: list[Channel] = [c for c, traits in CHANNELS.items() if traits.owner == "surface"]
        keyed = any(obj.track(each) for each in surface)
        look = obj.name if keyed else tuple(getattr(obj.rest, each) for each in surface)
        linked = obj.asset if obj.traits.needs_file else None
        tinted = look != tuple(CHANNELS[each].default for each in surface)
        if (
            linked
            and (copied := self._kept.add_mesh(obj, self._nodes[node], linked, tinted)) is not None
        ):
            return copied
        name = f"{Path(linked.path).stem} mesh" if linked else SHAPE_PREFIX + obj.kind
        mesh = self._meshes.mesh(geometry, _valid_text(name), look)
        if mesh.origin.any():
            node = self._extra_child(node, obj, "mesh", translation=mesh.origin.tolist())
        self._nodes[node]["mesh"] = mesh.index
        return mesh.materials

    def _geometry(self, obj: SceneObject) -> Geometry | None:
        if obj.traits.is_bare:
            return None
        if obj.hidden and not self._kept.is_invisible(obj):
            self._target.notes.append(f"{obj.name!r} is hidden, so it has no mesh.")
            return None
        if shape := obj.traits.shape:
            return shape()
        assert obj.asset is not None
        try:
            return self._target.load_geometry(obj.asset)
        except WeldlineError as error:
            self._target.notes.append(f"{obj.name!r} has no mesh. {error}.")
            return None


def _at_rest(scene: Scene) -> Scene:
    return scene.with_objects(replace(obj, **dict.fromkeys(obj.tracks)) for obj in scene)  # type: ignore[arg-type]


def _valid_text(name: str) -> str:
    """A name without the bytes that are not text, which one taken from a file's name may hold."""
    return name.encode(errors="replace").decode()
