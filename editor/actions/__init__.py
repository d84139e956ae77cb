"""Every command of the editor, and the menus and tool bars that offer each."""

from . import camera, key_modes, key_timing, mirror, playback, scene_time, tools
from . import edit_menu as edit
from . import motion_menu as motion
from . import object_menu as objects
from . import path_menu as path
from . import view_menu as view
from .cuts import CUTTING
from .file_menu import EXAMPLES_MENU, FILE
from .help_menu import HELP
from .record import Entries, Menu
from .record import actions_in as actions_in
from .sound import SOUND

MENU_BAR = FILE, edit.EDIT, view.VIEW, objects.OBJECT, path.PATH, motion.MOTION, EXAMPLES_MENU, HELP
LAYOUTS = view.LAYOUT_CHOICES
TOOLS = (
    *(edit.UNDO, edit.REDO, None),
    *(*tools.TOOLS, tools.LOCAL_AXES, None),
    *(motion.SMOOTH_ALL, None),
    *(path.INSERT, path.CLOSE_LOOP, edit.DELETE, None),
    *(camera.KEY_CAMERA, camera.LOOK_THROUGH, camera.FLY, None),
    *(view.CONSTRUCTION, view.OVERLAYS, view.FRAME_ALL),
)
SCENE_TOOLS = (objects.ADD,)
PLAYBACK = playback.TRANSPORT
PLAYBACK_OPTIONS = (playback.PING_PONG, key_timing.PUSH)
KEYING = (playback.PREVIOUS_KEY, objects.KEY_POSE, playback.NEXT_KEY)
_IN_LIST = (*objects.HOUSEKEEPING, None, view.FRAME_SELECTION)
# By what was clicked.
CONTEXT_MENUS: dict[str, Entries] = {
    "key": (
        *(*key_modes.MODES, None, motion.REPAIR, key_modes.INTENDED, None),
        *(*edit.COPYING, edit.DELETE),
    ),
    "cuts": CUTTING,
    "sound": SOUND,
    "mirror": mirror.MIRRORS,
    "path": (path.INSERT, path.DEGREE, path.CLOSE_LOOP),
    "object": (*objects.POSES, path.PRESET_MENU, None, *_IN_LIST),
    "listed": (path.PRESET_MENU, None, *_IN_LIST),
    "marker": scene_time.MARKERS,
    "ruler": scene_time.RULERS,
    "add": objects.ADDITIONS,
    "view": (Menu("Add", objects.ADDITIONS), None, view.FRAME_ALL, None, *view.DIRECTIONS),
    "time": (
        *(objects.KEY_POSE, path.INSERT, scene_time.ADD_MARKER, edit.PASTE, None),
        *(*playback.RANGE, None, scene_time.STRETCH, motion.FIT_DURATION, view.FRAME_ALL),
    ),
}
