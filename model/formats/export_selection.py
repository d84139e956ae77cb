"""Which objects go into a format that does not hold a whole scene."""

from ..errors import WeldlineError
from ..evaluation.scene import Scene
from ..scene.objects import SceneObject
from .exchange import Routine, Target


def chosen_objects(target: Target) -> list[SceneObject]:
    """The objects that the options name, or else the scene's lead, which a note then names."""
    if names := target.options.names:
        return [target.scene[name] for name in dict.fromkeys(names)]
    lead = default_object(target.scene)
    note_choice(target, lead)
    return [lead]


def single_object(target: Target) -> SceneObject:
    """The one chosen object. It is an error to name several."""
    first, *others = chosen_objects(target)
    if others:
        raise WeldlineError(f"this format holds one object, not {len(others) + 1}")
    return first


def default_object(scene: Scene) -> SceneObject:
    """The object to write when none is named."""
    if scene.lead is None:
        hidden = "every object is hidden; name one"
        raise WeldlineError(hidden if scene.objects else "the scene has no objects")
    return scene.lead


def note_choice(target: Target, obj: SceneObject) -> None:
    """Name the object that is written by default, if there were others to choose from."""
    if any(each.animated and each is not obj for each in target.scene.shown):
        target.notes.append(f"Of the animated objects, only {obj.name!r} is written.")
    elif len(target.scene.objects) > (2 if target.space else 1):
        target.notes.append(Routine(f"Of the objects, only {obj.name!r} is written."))
