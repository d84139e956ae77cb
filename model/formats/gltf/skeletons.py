"""A skeleton hangs beneath its skinned mesh, so that to move the mesh is to move the character.

Files usually have the two side by side, as glTF ignores where a skinned mesh's own node stands.
"""

from collections.abc import Mapping
from dataclasses import replace

from ...scene.channels import TRANSFORM
from ...scene.objects import Rest, SceneObject
from .hierarchy import Hierarchy
from .schema import Root, entry


def is_unmoved(obj: SceneObject) -> bool:
    """Whether an object's space is always its parent's, so that it does nothing to its children."""
    plain = all(getattr(obj.rest, each) == getattr(Rest(), each) for each in TRANSFORM)
    return plain and not (obj.tracks.keys() & TRANSFORM or obj.constraints or obj.hidden)


def with_skeletons_under_meshes(
    root: Root, hierarchy: Hierarchy, objects: Mapping[int, SceneObject]
) -> tuple[SceneObject, ...]:
    """The objects of some nodes, with each skeleton under the first unmoved mesh beside it."""
    placed, carriers = dict(objects), set[int]()
    for index, mesh in objects.items():
        if (skin := root.nodes[index].skin) is None or not (mesh.asset and is_unmoved(mesh)):
            continue
        joints = entry(root.skins, skin, "skin").joints
        above = {node for joint in joints for node in hierarchy.ancestry(joint)}
        for node in sorted((above & objects.keys()) - carriers - {index}):
            if placed[node].parent == mesh.parent and placed[index] is mesh:
                placed[node] = replace(placed[node], parent=mesh.name)
                carriers.add(index)
    return tuple(placed.values())
