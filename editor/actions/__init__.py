"""Every command of the editor, and where each is offered."""

from collections.abc import Iterator, Sequence

from . import edit, file, help, mirror, modes, motion, objects, path, repair, timeline, tools, view
from .presets import PRESET_MENU
from .record import Action, Menu

Entries = Sequence[Action | Menu | None]

MENU_BAR = (
    file.FILE,
    edit.EDIT,
    view.VIEW,
    objects.OBJECT,
    path.PATH,
    motion.MOTION,
    file.EXAMPLE_SCENES,
    help.HELP,
)
TOOLS = (
    *(edit.UNDO, edit.REDO, None),
    *(*tools.TOOLS, tools.LOCAL_AXES, None),
    *(repair.SMOOTH_ALL, None),
    *(path.INSERT, path.CLOSE_LOOP, edit.DELETE, None),
    *(tools.KEY_CAMERA, tools.LOOK_THROUGH, tools.FLY, None),
    *(view.CONSTRUCTION, view.COMB, view.FRAME_ALL),
)
SCENE_TOOLS = (objects.ADD,)
PLAYBACK = (motion.START, motion.BACK, motion.PLAY, motion.FORTH, motion.END, motion.REPEAT)
MANNER = (timeline.PING_PONG, timeline.PUSH)
KEYING = (motion.PREVIOUS_KEY, objects.KEY_POSE, motion.NEXT_KEY)
# By what was clicked.
CONTEXT_MENUS: dict[str, Entries] = {
    "key": (*modes.MODES, None, repair.REPAIR, modes.INTENDED, None, *edit.COPYING, edit.DELETE),
    "mirror": mirror.MIRRORS,
    "path": (path.INSERT, path.DEGREE, path.CLOSE_LOOP),
    "object": (
        *(*objects.POSES, PRESET_MENU, None),
        *(*objects.LISTING, None, view.FRAME_SELECTION),
    ),
    "listed": (PRESET_MENU, None, *objects.LISTING, None, view.FRAME_SELECTION),
    "add": objects.ADDITIONS,
    "view": (Menu("Add", objects.ADDITIONS), None, view.FRAME_ALL, None, *view.DIRECTIONS),
    "time": (
        *(objects.KEY_POSE, path.INSERT, edit.PASTE, None),
        *timeline.RANGE,
        None,
        motion.FIT_DURATION,
        view.FRAME_ALL,
    ),
}


def actions_in(entries: Entries) -> Iterator[Action]:
    """Those that are always there, through all submenus."""
    for entry in entries:
        if isinstance(entry, Action):
            yield entry
        elif entry is not None and not callable(entry.entries):
            yield from actions_in(entry.entries)
