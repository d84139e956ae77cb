"""Which copy of a model's node an object belongs with."""

import pytest

from weldline.model import Scene, SceneObject
from weldline.model.scene.relatives import relatives_in
from weldline.model.scene.source_node import SourceNode


def by_search(scene, obj, node):
    """The rule as it is worded, by a search of the whole scene."""

    def copies(node):
        return [x.name for x in scene if x.source == SourceNode(obj.source.path, node)]

    for ancestor in scene.ancestry(obj.name):
        if near := [name for name in copies(node) if ancestor in scene.ancestry(name)]:
            break
    found = near or copies(node)
    return found[min(copies(obj.source.node).index(obj.name), len(found) - 1)] if found else None


@pytest.mark.parametrize("count", [1, 12, 60])
def test_the_copy_under_the_nearest_shared_ancestor_is_found(rng, count):
    objects = []
    for index in range(count):
        parent = f"O{rng.integers(index)}" if index and rng.random() < 0.85 else None
        source = SourceNode(f"/model{rng.integers(2)}.glb", int(rng.integers(4)))
        objects.append(
            SceneObject(f"O{index}", parent=parent, source=source if index % 7 else None)
        )
    scene = Scene([objects[each] for each in rng.permutation(count)])
    relatives = relatives_in(scene.outline)
    for obj in scene:
        for node in range(5):
            assert relatives.of(obj.name, node) == (obj.source and by_search(scene, obj, node))


def test_scenes_that_differ_only_in_their_nodes_do_not_share_an_index():
    def scene_with(*nodes):
        sources = (SourceNode("/model.glb", each) for each in nodes)
        return Scene([SceneObject(x, source=y) for x, y in zip("AB", sources, strict=True)])

    scenes = scene_with(0, 1), scene_with(1, 0)
    assert [relatives_in(each.outline).of("A", 1) for each in scenes] == ["B", "A"]
