"""Which objects are only the parts of a model, and so start out folded away."""

from .authored import AuthoredScene


def parts_of_models(scene: AuthoredScene) -> dict[str, str]:
    """The name of each bone and mesh within a model, with the name of the model.

    A model is a top-level empty that carries a linked mesh or cloud, as an import makes one.
    """
    return scene.outline.cached("parts of models", lambda: _parts(scene))


def _parts(scene: AuthoredScene) -> dict[str, str]:
    parts: dict[str, str] = {}
    for root in scene.children(None) if scene.outline.assets else ():
        if root.traits.is_bare:
            _, *within = scene.family(root.name)
            if any(each.asset for each in within):
                parts |= {x.name: root.name for x in within if x.asset or x.traits.is_bare}
    return parts
