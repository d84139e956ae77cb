"""The Object menu."""

from ...model import edits
from .record import Action, Menu, at_playhead, has_object

KEY_POSE = Action(
    "object.key",
    "&Key the Pose",
    at_playhead("Key the pose", edits.key_pose),
    ["I"],
    "rhombus-medium",
    "Key the position and rotation at the playhead",
    has_object,
)
POSES = (
    KEY_POSE,
    Action(
        "object.reset",
        "&Reset the Pose",
        at_playhead("Reset the pose", edits.reset_pose),
        ["Alt+R"],
        "restore",
        "Upright and at its own size",
        has_object,
    ),
    Action(
        "object.corner",
        "Stand on a &Corner",
        at_playhead("Stand on a corner", edits.stand_on_corner),
        (),
        "rhombus-outline",
        "Make the long diagonal vertical",
        has_object,
    ),
)
OBJECT = Menu("&Object", POSES)
