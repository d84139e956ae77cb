"""glTF's nodes as objects."""

from collections import Counter
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

import numpy as np

from ...arrays import Array, lengths, numbers
from ...errors import WeldlineError, within
from ...rotation import quaternion
from ...scene.capacity import MOST_OBJECTS, check_size
from ...scene.geometry import Asset
from ...scene.lens import Lens
from ...scene.names import unique_names
from ...scene.objects import Channel, Rest, SceneObject
from ...scene.scene import Scene
from ..exchange import Source, Survey
from ..meshes.surfaces import beside, to_srgb
from .clips import Tracks, clip_names, read_clip
from .cube import CUBE_NAME, GENERATOR
from .document import CompressedError, Document
from .mesh_reader import POINTS, check_meshes, drawn
from .schema import Camera, Node, entry

_UNDERSTOOD = (
    *("KHR_animation_pointer", "KHR_draco_mesh_compression", "KHR_mesh_quantization"),
    *("KHR_node_visibility", "KHR_texture_transform", "EXT_texture_webp"),
)
# Arguments of `SceneObject` or of `Rest`.
Fields = dict[str, Any]


def survey(source: Source) -> Survey:
    clips = clip_names(Document(source.data, source.path))
    if not clips:
        return Survey(source.options)
    return Survey(replace(source.options, clip=source.options.clip or 0), ("clip",), clips)


def read(source: Source) -> Scene:
    document = Document(source.data, source.path)
    root = document.root
    check_size(len(root.nodes), MOST_OBJECTS, "nodes")
    check_meshes(document)
    names = unique_names(node.name or f"node{index}" for index, node in enumerate(root.nodes))
    parents = _parents(root.nodes)
    tracks = read_clip(document, source.options.clip, source.notes)
    left_out = _left_out(document, source.notes)
    kinds = [_mesh_kind(document, index, left_out) for index in range(len(root.meshes))]
    hidden, objects = _hidden(root.nodes), []
    for index, node in enumerate(root.nodes):
        with within(f"node {index}"):
            fields, rest = _content(document, node, kinds, tracks)
            channels: tuple[Channel, ...] = ("position", "rotation", "scale")
            fields |= {channel: tracks.get((channel, index)) for channel in channels}
            fields["parent"] = names[parents[index]] if index in parents else None
            fields["rest"] = Rest(**_placing(node), **rest)
            objects.append(SceneObject(names[index], hidden=index in hidden, **fields))
    tinted = {id(each.colour) for each in objects}
    left_out["animated colours of materials"] = sum(
        channel == "colour" and id(track) not in tinted for (channel, _), track in tracks.items()
    )
    source.notes.extend(f"Left out: {what} ({n})." for what, n in left_out.items() if n)
    return Scene(tuple(objects), up=source.options.up or "+y")


def _parents(nodes: list[Node]) -> dict[int, int]:
    parents: dict[int, int] = {}
    for index, node in enumerate(nodes):
        for child in node.children:
            with within(f"node {index}"):
                entry(nodes, child, "child node")
            if parents.setdefault(child, index) != index:
                raise WeldlineError(f"node {child} is a child of both {parents[child]} and {index}")
    return parents


def _hidden(nodes: list[Node]) -> set[int]:
    """In glTF a hidden node hides its children too."""
    waiting = [i for i, node in enumerate(nodes) if not node.extensions.visibility.visible]
    hidden = set[int]()
    while waiting:
        if (index := waiting.pop()) not in hidden:
            hidden.add(index)
            waiting += nodes[index].children
    return hidden


def _placing(node: Node) -> Fields:
    if node.matrix is None:
        x, y, z, w = node.rotation
        return {"position": node.translation, "rotation": (w, x, y, z), "scale": node.scale}
    matrix: Array = numbers(node.matrix, "its matrix").reshape(4, 4).T
    axes, position = matrix[:3, :3], matrix[:3, 3]
    # As in three.js, a mirroring is put down to X, and a flat matrix keeps only its position.
    handedness = np.sign(np.linalg.det(axes))
    scale = lengths(axes.T) * (handedness, 1, 1)
    if not scale.all():
        return {"position": position}
    return {"position": position, "rotation": quaternion.from_matrix(axes / scale), "scale": scale}


def _content(
    document: Document, node: Node, kinds: list[str], tracks: Tracks
) -> tuple[Fields, Fields]:
    """What a node shows, for its object and for that object's `Rest`."""
    root = document.root
    kind = "empty" if node.mesh is None else entry(kinds, node.mesh, "mesh")
    if node.camera is not None:
        lens, rest = _lens(entry(root.cameras, node.camera, "camera"))
        zoom = tracks.get(("field_of_view", node.camera))
        return {"kind": "camera", "lens": lens, "field_of_view": zoom}, rest
    if node.mesh is None or kind == "empty":
        return {"kind": kind}, {}
    if kind != "cube":
        return {"kind": kind, "asset": Asset(str(document.path), node.mesh)}, {}
    material = root.meshes[node.mesh].primitives[0].material or 0
    tint = entry(root.materials, material, "material").pbr_metallic_roughness.base_color_factor
    return {"colour": tracks.get(("colour", material))}, {"colour": to_srgb(tint[:3]).round(12)}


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


def _mesh_kind(document: Document, index: int, left_out: Counter[str]) -> str:
    """Its vertices are unpacked only when it is drawn, but they are seen to be there."""
    mesh = document.root.meshes[index]
    shown = drawn(mesh)
    left_out["primitives that are lines or have no positions"] += len(mesh.primitives) - len(shown)
    try:
        with within(f"mesh {index}"):
            for each in shown:
                if each.material is not None:
                    entry(document.root.materials, each.material, "material")
                if each.extensions.draco:
                    document.view(each.extensions.draco.buffer_view)
                    continue
                vertices = len(document.floats(each.attributes["POSITION"], 3))
                if each.indices is not None:
                    highest = document.rows(each.indices, 1).max()
                    if not highest < vertices:
                        raise WeldlineError(f"it uses vertex {highest}, but there are {vertices}")
    except CompressedError:
        left_out["meshes compressed with meshopt"] += 1
        return "empty"
    if not shown:
        return "empty"
    if mesh.name == CUBE_NAME and document.root.asset.generator == GENERATOR:
        return "cube"
    return "point_cloud" if all(each.mode == POINTS for each in shown) else "mesh"


def _left_out(document: Document, notes: list[str]) -> Counter[str]:
    root = document.root
    for index, image in enumerate(root.images):
        if image.uri is not None and not image.uri.startswith("data:"):
            try:
                beside(document.path, unquote(image.uri))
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
