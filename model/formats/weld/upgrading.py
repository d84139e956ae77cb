"""What a scene from a version 1 file lacks: the names of its glTF meshes."""

from contextlib import suppress
from pathlib import Path

from ... import storage
from ...edits.objects import replace_assets
from ...errors import WeldlineError
from ...evaluation.scene import Scene
from ...scene.geometry import Asset
from ...scene.objects import SceneObject


def with_mesh_names(scene: Scene) -> Scene:
    """Give a name to each mesh that is linked by its index alone, if its file can be read."""
    users, named = dict[str, list[SceneObject]](), dict[Asset, Asset]()
    for each in scene:
        if each.asset and each.asset.mesh is not None and each.asset.mesh_name is None:
            users.setdefault(each.asset.path, []).append(each)
    for path, objects in users.items():
        with suppress(WeldlineError, OSError):
            if Path(path).is_file():
                named |= _named(Path(path), objects)
    return replace_assets(scene, named) if named else scene


def _named(path: Path, objects: list[SceneObject]) -> dict[Asset, Asset]:
    from ..gltf.file import GltfFile  # Most scenes link no glTF file.
    from ..gltf.mesh_table import MeshTable, node_alias

    table = MeshTable(GltfFile(storage.read_bytes(path), path).root)
    # Objects are named after their nodes, which shows where each mesh has moved since the save.
    # Unless that pairs old and new places one to one, objects were renamed, and the indices hold.
    pairs = {(each.asset, table.by_name.get(node_alias(each.name))) for each in objects}
    moves = {(asset, place) for asset, place in pairs if place is not None}
    moved = dict(moves) if len(dict(moves)) == len({new for _, new in moves}) == len(moves) else {}
    places = {asset: moved.get(asset, asset.mesh or 0) for asset, _ in pairs if asset}
    return {old: Asset(old.path, place, table.name(place)) for old, place in places.items()}
