"""Carries into a new glTF file all that its objects' own files hold and Weldline does not edit."""

from collections import defaultdict
from copy import deepcopy
from dataclasses import replace

import numpy as np

from ...errors import WeldlineError
from ...evaluation.scene import Scene
from ...runtime.caching import cached_property
from ...scene.geometry import Asset
from ...scene.objects import SceneObject
from ...scene.relatives import relatives_in
from ..exchange import Target
from .builder import Builder, Json
from .copier import Copier, without
from .file import GltfFile
from .hierarchy import Hierarchy, decompose
from .mesh_table import MeshTable
from .schema import GENERATOR, WHITE, entry
from .skeletons import is_unmoved
from .source_numbers import restore_numbers

# What Weldline writes itself, or renumbers for each object.
_OWN = ("name", "children", "translation", "rotation", "scale", "matrix", "camera", "mesh", "skin")
_VISIBILITY = "KHR_node_visibility"


class Model(Copier):
    """A file that some of the objects were read from."""

    def __init__(self, file: GltfFile, builder: Builder, notes: list[str]) -> None:
        super().__init__(file, builder, notes)
        self.hierarchy = Hierarchy(file.root)
        self.objects = defaultdict[int, list[SceneObject]](list)  # by the index of their node

    @cached_property
    def table(self) -> MeshTable:
        """Its meshes, as assets count them."""
        return MeshTable(self.file.root)

    @cached_property
    def invisible(self) -> set[int]:
        """The nodes that the file itself hides."""
        return self.hierarchy.invisible()


class PassThrough:
    """Adds to the nodes that Weldline writes. `nodes` has the index of each object's node."""

    def __init__(self, builder: Builder, target: Target) -> None:
        self._builder, self._target, self.models = builder, target, dict[str, Model]()
        self._unreadable, self._skins = set[str](), dict[object, int]()
        self._origins: dict[str, tuple[Model, int]] = {}
        self._relatives = relatives_in(target.scene.outline)
        self.nodes: dict[str, int] = {}
        self.scene, self.notes = target.scene, target.notes
        for obj in target.scene:
            if obj.source and (model := self._model(obj.source.path)):
                if (index := model.hierarchy.by_key.get(obj.source.node)) is None:
                    gone = f"{obj.name!r} is no longer in {model.file.path.name}"
                    target.notes.append(f"{gone}, so it has none of its node's extras.")
                else:
                    self._origins[obj.name] = model, index

    def as_in_files(self) -> Target:
        """The target with skeletons beside their unmoved meshes again, and chosen with them."""
        scene, options = self.scene, self._target.options

        def placed(obj: SceneObject) -> SceneObject:
            own, above = self._origins.get(obj.name), self._origins.get(obj.parent or "")
            if not (own and above and obj.parent and self._joints(obj.parent)):
                return obj
            beside = own[0].hierarchy.parents.get(own[1]) != above[1]
            carrier = scene[obj.parent]
            return replace(obj, parent=carrier.parent) if beside and is_unmoved(carrier) else obj

        if names := options.names:
            joints = (joint for name in names for joint in self._joints(name) or ())
            options = replace(options, names=tuple(dict.fromkeys((*names, *joints))))
        scene = scene.with_objects(map(placed, scene)) if self._origins else scene
        return replace(self._target, scene=scene, options=options)

    def begin(self, scene: Scene) -> None:
        """Start a file whose first nodes are these objects."""
        self.nodes = {obj.name: place for place, obj in enumerate(scene)}
        for obj in (each for each in scene if each.name in self._origins):
            model, index = self._origins[obj.name]
            model.objects[index].append(obj)
            model.places.setdefault(("nodes", index), self.nodes[obj.name])
        self.models = {path: model for path, model in self.models.items() if model.objects}
        for model in self.models.values():
            # A file of Weldline's own would pile up the meshes of its cubes with each export.
            foreign = model.unknown or model.file.root.asset.generator != GENERATOR
            first = not (self._builder.lists["meshes"] or self._numbered)
            if self._is_whole(model) and foreign and first:
                model.copy_in_order()
            elif model.unknown:
                model.note_new_numbers()
            model.copy_top_level()

    def add_node(self, obj: SceneObject, node: Json) -> None:
        """Give an object's node the extras, the light and any undrawn mesh of its source."""
        if obj.name not in self._origins:
            return
        model, index = self._origins[obj.name]
        source, keeps_mesh = model.json["nodes"][index], not obj.hidden or self.is_invisible(obj)
        node |= model.copied(without(source, *_OWN, "weights"))
        if not obj.hidden and index in model.invisible:
            node.get("extensions", {}).pop(_VISIBILITY, None)
        mesh = model.file.root.nodes[index].mesh
        if mesh is not None and keeps_mesh and not obj.traits.has_surface:
            self._attach(obj, node, model, mesh)

    def add_camera(self, obj: SceneObject, place: int) -> None:
        """Give the camera that Weldline wrote the name and the extras of its source."""
        model, index = self._origins.get(obj.name, (None, 0))
        if model and (camera := model.file.root.nodes[index].camera) is not None:
            record, source = self._builder.lists["cameras"][place], model.json["cameras"][camera]
            model.places.setdefault(("cameras", camera), place)
            record |= model.copied(without(source, "type", "perspective", "orthographic"))
            lens = source.get(record["type"]) or {}
            record[record["type"]] |= model.copied(_annotations(lens))

    def is_invisible(self, obj: SceneObject) -> bool:
        """Whether an object was hidden in its own file, where it still had its mesh."""
        model, index = self._origins.get(obj.name, (None, 0))
        return model is not None and index in model.invisible

    def add_mesh(
        self, obj: SceneObject, node: Json, asset: Asset, tinted: bool
    ) -> list[int] | None:
        """Copy an object's mesh, unless it is not glTF. Returns the materials that take a tint."""
        known = asset.path in self.models
        if (model := self._model(asset.path, quiet=True)) is None:
            return None
        if not known:
            model.copy_top_level()
        use = model.table.uses[model.table.place_of(asset)]
        self._attach(obj, node, model, use.mesh, use.node)
        return self._own_materials(node) if tinted else []

    def node(self, place: int) -> Json:
        """A node of the new file."""
        return self._builder.lists["nodes"][place]

    def finish(self, roots: list[int]) -> None:
        """Add the default scene, named as in the first file, and any other scenes."""
        if self._skins and self._has_parted_joints(roots):
            roots = [self._builder.add("nodes", {"name": "Root", "children": roots})]
        self._builder.add("scenes", scene := {"nodes": roots} if roots else {})
        for model in reversed(self.models.values()):
            root = model.file.root
            # A name that was numbered only because the file repeats it is as it was.
            for index, name in model.hierarchy.object_names().items():
                if (
                    root.nodes[index].name
                    and self._origins.get(name) == (model, index)
                    and name in self.nodes
                ):
                    self.node(self.nodes[name])["name"] = root.nodes[index].name
            if root.scene < len(root.scenes):
                scene |= model.copied(without(model.json["scenes"][root.scene], "nodes"))
        for model in filter(self._is_whole, self.models.values()):
            self._copy_other_scenes(model)

    def restore_numbers(self) -> bool:
        """Last of all, put records where unknown extensions expect them. True if any has moved."""
        if (model := self._numbered) is None:
            return False
        chosen = {x.source.clip for copies in model.objects.values() for x in copies if x.source}
        clips = len(model.file.root.animations)
        # The clip that plays comes first.
        if clips and (chosen - {0, None} or clips != len(self._builder.lists["animations"])):
            model.note_new_numbers("clips")
        return restore_numbers(self._builder, model)

    @property
    def _numbered(self) -> Model | None:
        return next((each for each in self.models.values() if each.keeps_numbers), None)

    def _has_parted_joints(self, roots: list[int]) -> bool:
        """Whether any skin's joints lie under different roots, which glTF forbids."""
        tops, waiting = {each: each for each in roots}, list(roots)
        while waiting:
            children = self.node(parent := waiting.pop()).get("children", [])
            tops |= dict.fromkeys(children, tops[parent])
            waiting += children
        skins = self._builder.lists["skins"]
        return any(len({tops.get(each) for each in skin["joints"]}) > 1 for skin in skins)

    def _model(self, path: str, quiet: bool = False) -> Model | None:
        if path not in self.models and path not in self._unreadable:
            try:
                file = self._target.load_model(path)
                self.models[path] = Model(file, self._builder, self.notes)
            except WeldlineError as error:
                self._unreadable.add(path)
                if not quiet:
                    self.notes.append(f"{error}. All that it holds besides motion is left out.")
        return self.models.get(path)

    def _is_whole(self, model: Model) -> bool:
        """Whether all of a file's default scene is written, with its meshes."""
        kept = (
            x for x, copies in model.objects.items() if not copies[0].hidden or x in model.invisible
        )
        return not self._target.options.names and set(kept) >= set(model.hierarchy.default_scene())

    def _joints(self, name: str) -> list[str] | None:
        """The objects that bend an object's mesh, if it has a skin and they are all there."""
        model, index = self._origins.get(name, (None, 0))
        if model is None or (skin := model.file.root.nodes[index].skin) is None:
            return None
        joints = entry(model.file.root.skins, skin, "skin").joints
        return self._relatives.all_of(
            name, tuple(entry(model.hierarchy.keys, x, "node") for x in joints)
        )

    def _attach(
        self, obj: SceneObject, node: Json, model: Model, mesh: int, user: int | None = None
    ) -> None:
        """Put a mesh on a node, with the skin and the weights that the node `user` gives it."""
        node["mesh"], nodes = model.place("meshes", mesh), model.file.root.nodes
        own, index = self._origins.get(obj.name, (None, 0))
        is_own = own is model and nodes[index].mesh == mesh
        if (user := index if is_own else user) is None:
            return
        if nodes[user].weights:
            node["weights"] = nodes[user].weights
        if (skin := nodes[user].skin) is not None:
            joints = [self.nodes[each] for each in (is_own and self._joints(obj.name)) or ()]
            node["skin"] = self._skin(model, skin, joints or self._resting_joints(obj, model, user))
            if joints:
                self._builder.lists["skins"][node["skin"]] |= self._skeleton(obj.name, model, skin)

    def _skeleton(self, name: str, model: Model, skin: int) -> Json:
        """A skin's hint of the node above all its joints, if that is still so."""
        hint = model.json["skins"][skin].get("skeleton")
        if hint not in range(len(model.file.root.nodes)):
            return {}
        top = self._relatives.of(name, model.hierarchy.keys[int(hint)])
        if top is None or top not in self.nodes:
            return {}
        family = {each.name for each in self.scene.family(top)}
        return {"skeleton": self.nodes[top]} if family.issuperset(self._joints(name) or ()) else {}

    def _resting_joints(self, obj: SceneObject, model: Model, user: int) -> list[int]:
        """New nodes that hold a skin at rest, in place of joints that are not in the scene."""
        root, joints = model.file.root, []
        for joint in entry(root.skins, root.nodes[user].skin or 0, "skin").joints:
            pose = decompose(model.hierarchy.relative_matrix(joint, user))
            node = {
                "name": root.nodes[joint].name or "joint",
                "translation": pose["position"].tolist(),
            }
            if "scale" in pose:
                node |= {
                    "rotation": np.roll(pose["rotation"], -1).tolist(),
                    "scale": pose["scale"].tolist(),
                }
            joints.append(self._builder.add("nodes", node))
        self.node(self.nodes[obj.name]).setdefault("children", []).extend(joints)
        return joints

    def _skin(self, model: Model, index: int, joints: list[int]) -> int:
        if (key := (model, index, *joints)) not in self._skins:
            source = model.json["skins"][index]
            skin = model.copied(without(source, "joints", "skeleton")) | {"joints": joints}
            self._skins[key] = self._builder.add("skins", skin)
            model.places.setdefault(("skins", index), self._skins[key])
        return self._skins[key]

    def _own_materials(self, node: Json) -> list[int]:
        """Give a node a copy of its mesh and of its materials, which others may share."""
        builder, copies = self._builder, dict[int | None, int]()
        mesh = deepcopy(builder.lists["meshes"][node["mesh"]])
        for primitive in mesh["primitives"]:
            if (old := primitive.get("material")) not in copies:
                material = {} if old is None else deepcopy(builder.lists["materials"][old])
                copies[old] = builder.add("materials", material)
                colour = material.get("pbrMetallicRoughness", {}).get("baseColorFactor", WHITE)
                builder.base_colours[copies[old]] = np.array(colour, float)
            primitive["material"] = copies[old]
        node["mesh"] = builder.add("meshes", mesh)
        return list(copies.values())

    def _copy_other_scenes(self, model: Model) -> None:
        root, nodes = model.file.root, self._builder.lists["nodes"]
        others = [index for index in range(len(root.nodes)) if index not in model.objects]
        for index in others:
            model.places["nodes", index] = self._builder.add("nodes", {})

        def places(indices: list[int]) -> list[int]:
            return [model.places["nodes", x] for x in indices if x < len(root.nodes)]

        for index in others:
            source, node = root.nodes[index], nodes[model.places["nodes", index]]
            node |= model.copied(without(model.json["nodes"][index], "children", "camera", "skin"))
            if children := places([each for each in source.children if each not in model.objects]):
                node["children"] = children
            if source.camera is not None:
                node["camera"] = model.place("cameras", source.camera)
            if source.skin is not None:
                joints = places(entry(root.skins, source.skin, "skin").joints)
                node["skin"] = self._skin(model, source.skin, joints)
        parented = {child for node in nodes for child in node.get("children", ())}
        for index, scene in enumerate(root.scenes):
            if index != root.scene:
                record = model.copied(without(model.json["scenes"][index], "nodes"))
                top = [each for each in places(scene.nodes) if each not in parented]
                self._builder.add("scenes", record | ({"nodes": top} if top else {}))


def _annotations(record: Json) -> Json:
    return {key: record[key] for key in ("extras", "extensions") if key in record}
