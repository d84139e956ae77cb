"""Skinned meshes in their resting pose, by linear blend skinning.

glTF places a skinned mesh by its joints alone, and ignores the transform of the mesh's own node.
The posed vertices are taken back into that node's space, so its object shows them in the right
place while it keeps the node's pose.
"""

from collections.abc import Container

import numpy as np

from ...arrays import Array
from ...errors import WeldlineError
from .file import GltfFile
from .hierarchy import Hierarchy
from .schema import Root, Skin, entry


def joint_matrices(file: GltfFile, hierarchy: Hierarchy, node: int) -> Array:
    """For each joint of a node's skin, the matrix from the mesh's space to that node's."""
    skin = _skin(file.root, node)
    matrices = np.array([hierarchy.relative_matrix(joint, node) for joint in skin.joints])
    if skin.inverse_bind_matrices is None:
        return matrices
    inverse_binds = file.floats(skin.inverse_bind_matrices, 16).reshape(-1, 4, 4).mT
    if len(inverse_binds) < len(matrices):
        raise WeldlineError("its skin has fewer inverse bind matrices than joints")
    return matrices @ inverse_binds[: len(matrices)]


def posed(attributes: dict[str, Array], matrices: Array) -> dict[str, Array]:
    """A primitive's attributes, with its positions and normals moved by its joints."""
    positions = attributes["POSITION"]
    blend, total = np.zeros((len(positions), 3, 4)), np.zeros(len(positions))
    for name, joints in attributes.items():
        weights = attributes.get(name.replace("JOINTS_", "WEIGHTS_"))
        if not name.startswith("JOINTS_") or weights is None:
            continue
        if not len(joints) == len(weights) == len(positions):
            raise WeldlineError(f"its {name} and weights are not one for each vertex")
        joints = np.where(weights > 0, joints, 0)
        if not 0 <= joints.min() <= joints.max() < len(matrices):
            raise WeldlineError(f"its {name} names a joint that its skin does not have")
        for joint, weight in zip(joints.T.astype(np.intp), weights.T, strict=True):
            blend += matrices[joint, :3] * weight[:, None, None]
            total += weight
    # A vertex with no weights stays where it is.
    blend[total == 0], total[total == 0] = np.eye(3, 4), 1
    blend /= total[:, None, None]
    moved = {"POSITION": np.einsum("vij,vj->vi", blend[..., :3], positions) + blend[..., 3]}
    if len(normals := attributes.get("NORMAL", ())) == len(positions):
        turned = np.einsum("vij,vj->vi", blend[..., :3], normals)
        moved["NORMAL"] = turned / np.linalg.norm(turned, axis=1, keepdims=True)
    return attributes | moved


def carrier(root: Root, hierarchy: Hierarchy, node: int, animated: Container[int]) -> int | None:
    """The node that a skinned mesh moves with, or None for the world.

    That is the nearest node above its whole skeleton, or its own node if the two move alike.
    """
    joints = _skin(root, node).joints
    above = set.intersection(*(set(hierarchy.ancestry(joint)) for joint in joints)) - set(joints)
    if not any(each in animated for each in above ^ set(hierarchy.ancestry(node))):
        return node
    return next((each for each in hierarchy.ancestry(joints[0]) if each in above), None)


def _skin(root: Root, node: int) -> Skin:
    return entry(root.skins, root.nodes[node].skin or 0, "skin")
