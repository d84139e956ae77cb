"""Reading glTF: the nodes of its default scene become objects."""

from collections import Counter
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from ...errors import WeldlineError, within
from ...evaluation.scene import Scene
from ...scene.capacity import MOST_OBJECTS, check_size
from ...scene.channels import CHANNELS, TRANSFORM
from ...scene.geometry import Asset
from ...scene.kinds import KINDS
from ...scene.lens import Lens
from ...scene.names import unique_names
from ...scene.objects import Rest, SceneObject
from ..exchange import Source, Survey
from ..json_text import top_fields
from ..meshes.colours import to_srgb
from ..meshes.parts import file_beside
from .clips import Tracks, clip_names, read_clip
from .file import CompressedError, GltfFile
from .hierarchy import Hierarchy, decompose, resting_pose
from .mesh_reader import POINTS, check_meshes, drawn_primitives
from .mesh_table import MeshTable
from .schema import GENERATOR, SHAPE_PREFIX, Camera, Root, entry
from .skins import carrier

_UNDERSTOOD = (
    *("KHR_animation_pointer", "KHR_draco_mesh_compression", "KHR_mesh_quantization"),
    *("KHR_node_visibility", "KHR_texture_transform", "EXT_texture_webp"),
)
# Arguments of `SceneObject` or of `Rest`.
Fields = dict[str, Any]


def recognises(source: Source) -> bool:
    """Whether a JSON file has the record that every glTF file must have."""
    return "asset" in source.parsed_once(top_fields)


def survey(source: Source) -> Survey:
    """The file's clips, of which one can be chosen."""
    clips = clip_names(GltfFile(source.data, source.path))
    if not clips:
        return Survey(source.options)
    return Survey(replace(source.options, clip=source.options.clip or 0), ("clip",), clips)


def read(source: Source) -> Scene:
    """The default scene, moved by one clip."""
    file = GltfFile(source.data, source.path)
    root = file.root
    check_size(len(root.nodes), MOST_OBJECTS, "nodes")
    hierarchy, table = Hierarchy(root), MeshTable(root)
    check_meshes(file, table)
    shown = hierarchy.default_scene()
    wanted = (root.nodes[index].name or f"node{index}" for index in shown)
    names = dict[int | None, str](zip(shown, unique_names(wanted), strict=True))
    tracks = read_clip(file, source.options.clip, source.notes)
    left_out = _left_out(file, source.notes)
    left_out["nodes that are not in the default scene"] = len(root.nodes) - len(shown)
    kinds = [_mesh_kind(file, index, left_out) for index in range(len(root.meshes))]
    # In glTF a hidden node hides its children too.
    invisible = (index for index in shown if not root.nodes[index].extensions.visibility.visible)
    hidden, objects = hierarchy.with_descendants(invisible), dict[int, SceneObject]()
    for index in shown:
        with within(f"node {index}"):
            fields, rest = _content(file, index, kinds, tracks)
            if KINDS[fields["kind"]].needs_file:
                place = table.of_node[index]
                fields["asset"] = Asset(str(file.path), place, table.name(place))
            fields["parent"] = names.get(hierarchy.parents.get(index))
            fields["rest"] = Rest(**rest)
            objects[index] = SceneObject(names[index], hidden=index in hidden, **fields)
    tinted = {id(each.colour) for each in objects.values()}
    left_out["animated colours of materials"] = sum(
        channel == "colour" and id(track) not in tinted for (channel, _), track in tracks.items()
    )
    source.notes.extend(f"Left out: {what} ({n})." for what, n in left_out.items() if n)
    clip = root.animations[source.options.clip or 0].name if root.animations else ""
    placed = _with_skins_on_skeletons(root, hierarchy, objects, names)
    return Scene(placed, up=source.options.up or "+y", clip_name=clip)


def _with_skins_on_skeletons(
    root: Root, hierarchy: Hierarchy, objects: dict[int, SceneObject], names: dict[int | None, str]
) -> tuple[SceneObject, ...]:
    """A skinned mesh whose node moves otherwise than its skeleton gets an object of its own."""
    animated = {index for index, each in objects.items() if each.tracks.keys() & TRANSFORM}
    nodes, meshes = dict(objects), list[SceneObject]()
    for index, each in objects.items():
        if root.nodes[index].skin is None or each.asset is None:
            continue
        with within(f"node {index}"):
            if (parent := carrier(root, hierarchy, index, animated)) == index:
                continue
            parent = parent if parent in names else None
            rest = Rest(**decompose(hierarchy.relative_matrix(index, parent)))
        nodes[index] = replace(each, kind="empty", asset=None)
        still: Fields = dict.fromkeys(TRANSFORM)
        meshes.append(replace(each, parent=names.get(parent), rest=rest, **still))
    unique = unique_names((f"{each.name} mesh" for each in meshes), names.values())
    renamed = (replace(each, name=name) for each, name in zip(meshes, unique, strict=True))
    return (*nodes.values(), *renamed)


def _content(file: GltfFile, index: int, kinds: list[str], tracks: Tracks) -> tuple[Fields, Fields]:
    """A node's camera or mesh and its channels, as arguments of `SceneObject` and of `Rest`."""
    root, node = file.root, file.root.nodes[index]
    fields: Fields = {"kind": "empty" if node.mesh is None else kinds[node.mesh]}
    if KINDS[fields["kind"]].shape is None:
        fields["forward"] = "+z"  # The specification has the front of a model face +Z.
    # The node, the camera or the material on which each sort of channel is found.
    owners, rest = {"object": index}, resting_pose(node)
    if node.camera is not None:
        lens, view = _lens(entry(root.cameras, node.camera, "camera"))
        fields, rest = {"kind": "camera", "lens": lens}, rest | view
        if lens.projection != "orthographic":
            owners["camera"] = node.camera
    elif node.mesh is not None and KINDS[fields["kind"]].shape is not None:
        owners["surface"] = root.meshes[node.mesh].primitives[0].material or 0
        paint = entry(root.materials, owners["surface"], "material").pbr_metallic_roughness
        rest["colour"] = to_srgb(paint.base_color_factor[:3]).round(12)
    for channel, traits in CHANNELS.items():
        if (owner := owners.get(traits.owner)) is not None:
            fields[channel] = tracks.get((channel, owner))
            if channel not in rest and channel not in TRANSFORM:
                rest[channel] = file.value_at(traits.gltf_pointer.format(owner), traits.default)
    return fields, rest


def _lens(camera: Camera) -> tuple[Lens, Fields]:
    if view := camera.perspective:
        if not view.yfov > 0:
            raise WeldlineError(f"its camera's yfov must be more than zero, not {view.yfov:g}")
        lens = Lens(near=view.znear, far=view.zfar)
        width = round(lens.height * (view.aspect_ratio or lens.aspect), 9)
        return replace(lens, width=width), {"field_of_view": (view.yfov,)}
    if box := camera.orthographic:
        size = 2 * abs(box.xmag), 2 * abs(box.ymag)
        return Lens(*size, projection="orthographic", near=box.znear, far=box.zfar), {}
    raise WeldlineError("its camera is neither perspective nor orthographic")


def _mesh_kind(file: GltfFile, index: int, left_out: Counter[str]) -> str:
    """The kind of object that shows a mesh. Its vertices are checked here, but not kept."""
    mesh = file.root.meshes[index]
    shown = drawn_primitives(mesh)
    left_out["primitives that are lines or have no positions"] += len(mesh.primitives) - len(shown)
    try:
        with within(f"mesh {index}"):
            for each in shown:
                if each.material is not None:
                    entry(file.root.materials, each.material, "material")
                if each.extensions.draco:
                    file.view(each.extensions.draco.buffer_view)
                    continue
                vertices = len(file.floats(each.attributes["POSITION"], 3))
                if each.indices is not None:
                    highest = file.rows(each.indices, 1).max()
                    if not highest < vertices:
                        raise WeldlineError(f"it uses vertex {highest}, but there are {vertices}")
    except CompressedError:
        left_out["meshes compressed with meshopt"] += 1
        return "empty"
    if not shown:
        return "empty"
    for kind, traits in KINDS.items():
        if traits.shape and (mesh.name, file.root.asset.generator) == (
            SHAPE_PREFIX + kind,
            GENERATOR,
        ):
            return kind
    return "point_cloud" if all(each.mode == POINTS for each in shown) else "mesh"


def _left_out(file: GltfFile, notes: list[str]) -> Counter[str]:
    """Note what the file has that is not read. What can be counted is returned as counts."""
    root = file.root
    for index, image in enumerate(root.images):
        if image.uri is not None and not image.uri.startswith("data:"):
            try:
                file_beside(file.path, unquote(image.uri))
            except WeldlineError as error:
                notes.append(f"Picture {index} was left out: {error}.")
    extensions = dict.fromkeys(root.extensions_required + root.extensions_used)
    if ignored := [name[:60] for name in extensions if name not in _UNDERSTOOD]:
        notes.append(f"Left out: the extensions {', '.join(ignored[:20])}.")
    morphed = sum(any(each.targets for each in mesh.primitives) for mesh in root.meshes)
    on_cameras = sum(None not in (node.mesh, node.camera) for node in root.nodes)
    return Counter(
        {
            "skins, whose joints move but do not bend the mesh": len(root.skins),
            "morph targets of meshes": morphed,
            "meshes on the nodes of cameras": on_cameras,
        }
    )
