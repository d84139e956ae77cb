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
from ...scene.objects import Rest, SceneObject
from ...scene.source_node import SourceNode
from ..exchange import Source, Survey
from ..json_text import top_fields
from ..meshes.colours import to_srgb
from ..meshes.parts import file_beside
from .clips import Tracks, clip_length, clip_names, morphed_node, read_clip
from .file import MESHOPT, GltfFile
from .hierarchy import Hierarchy, resting_pose
from .mesh_reader import POINTS, check_meshes, drawn_primitives
from .mesh_table import MeshTable
from .schema import GENERATOR, SHAPE_PREFIX, Camera, entry
from .skeletons import with_skeletons_under_meshes

_UNDERSTOOD = (
    *("KHR_animation_pointer", "KHR_draco_mesh_compression", "KHR_mesh_quantization"),
    *("KHR_node_visibility", "KHR_texture_transform", "EXT_texture_webp", *MESHOPT),
    *("EXT_texture_avif", "KHR_materials_emissive_strength", "KHR_materials_unlit"),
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
    return Survey(replace(source.options, clip=source.options.clip or 0), ("clip", "loop"), clips)


def read(source: Source) -> Scene:
    """The default scene, moved by one clip."""
    file = GltfFile(source.data, source.path)
    root, options = file.root, source.options
    check_size(len(root.nodes), MOST_OBJECTS, "nodes")
    hierarchy, table = Hierarchy(root), MeshTable(root)
    check_meshes(file, table)
    shown = hierarchy.object_names()
    tracks = read_clip(file, options.clip, options.loop, source.notes)
    left_out = _left_out(file, source.notes)
    left_out["nodes that are not in the default scene"] = len(root.nodes) - len(shown)
    kinds = [_mesh_kind(file, index, left_out) for index in range(len(root.meshes))]
    hidden, objects = hierarchy.invisible(), dict[int, SceneObject]()
    number, linked = (options.clip or 0) if root.animations else None, _holds_more(file, kinds)
    for index in shown:
        with within(f"node {index}"):
            fields, rest = _content(file, index, kinds, tracks)
            if KINDS[fields["kind"]].needs_file:
                place = table.of_node[index]
                fields["asset"] = Asset(str(file.path), place, table.name(place))
            if linked:
                key = hierarchy.keys[index]
                fields["source"] = SourceNode(str(file.path), key, number, options.loop)
            fields["parent"] = shown.get(hierarchy.parents.get(index, -1))
            fields["rest"] = Rest(**rest)
            objects[index] = SceneObject(shown[index], hidden=index in hidden, **fields)
    tinted = {id(each.colour) for each in objects.values()}
    left_out["animated colours of materials"] = sum(
        channel == "colour" and id(track) not in tinted for (channel, _), track in tracks.items()
    )
    source.notes.extend(f"Not shown: {what} ({n})." for what, n in left_out.items() if n)
    scene = Scene(with_skeletons_under_meshes(root, hierarchy, objects), up=options.up or "+y")
    if number is None:
        return scene
    clip = root.animations[number]
    # Morph weights are no track, so they do not make the scene last by themselves.
    morphs = any(morphed_node(root, each.target) is not None for each in clip.channels)
    outlasts = morphs and clip_length(file, number) > scene.stop
    return scene.changed(clip_name=clip.name, end=clip_length(file, number) if outlasts else None)


def _holds_more(file: GltfFile, kinds: list[str]) -> bool:
    """Whether a file has more than Weldline's own objects can hold, and so must stay linked."""
    root = file.root
    if root.asset.generator == GENERATOR:
        plain = all(KINDS[kind].shape for kind in kinds)
        plain &= set(root.extensions_used) <= {"KHR_animation_pointer"}
    else:
        named = (*file.plain_json.get("cameras", ()), *file.plain_json.get("scenes", ()))
        plain = not (kinds or root.materials or root.skins or any("name" in x for x in named))
        plain &= b'"extensions"' not in file.text
    annotated = b'"extras"' in file.text or b'"copyright"' in file.text
    return not plain or annotated or len(root.animations) > 1 or len(root.scenes) > 1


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
    """Note what the file has that is not shown. What can be counted is returned as counts."""
    root = file.root
    for index, image in enumerate(root.images):
        if image.uri is not None and not image.uri.startswith("data:"):
            try:
                file_beside(file.path, unquote(image.uri))
            except WeldlineError as error:
                notes.append(f"Picture {index} was left out: {error}.")
    extensions = dict.fromkeys(root.extensions_required + root.extensions_used)
    if ignored := [name[:60] for name in extensions if name not in _UNDERSTOOD]:
        notes.append(f"Not shown: the extensions {', '.join(ignored[:20])}.")
    on_cameras = sum(None not in (node.mesh, node.camera) for node in root.nodes)
    return Counter({"meshes on the nodes of cameras": on_cameras})
