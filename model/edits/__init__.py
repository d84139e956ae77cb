"""Every change that a user can make: a scene goes in, and a new scene comes out."""

from ..arguments import check_exports
from ..fitting.refinement import Progress as Progress
from .aims import clear_rotation, look_at, point_to_look_at, set_aim
from .baking import bake
from .centres import Geometries as Geometries
from .constraints import clear_shake, follow, set_forward, set_shake, stop_following
from .copying import copy_keys, copy_object, duplicate_keys, paste_keys, paste_objects
from .cuts import add_cut, cut_on_markers, delete_cut, move_cut
from .easing import ease, ease_group, set_weight
from .easing_ends import set_pace
from .fit import fit
from .flight_space import set_floor, set_radius, set_volume
from .flight_times import choose_times
from .importing import import_scene
from .in_step import retime_together
from .key_components import shift_component, tilt_component
from .key_groups import Group as Group
from .key_groups import delete_group, scale_group, set_group_mode, shift_group
from .keys import (
    close_loop,
    delete_keys,
    key_channel,
    mark_intended,
    open_loop,
    set_acceleration,
    set_at,
    set_channel,
    set_key,
    set_mode,
    set_tcb,
    set_times,
    set_value,
    set_velocity,
    slide_keys,
)
from .lenses import set_film_back, set_focal_length
from .markers import add_markers, delete_marker, move_marker, rename_marker, set_play_range
from .mirroring import mirror
from .objects import (
    add_objects,
    add_scene,
    delete_object,
    duplicate,
    relink,
    rename,
    replace_assets,
    set_duration,
    set_frame_rate,
    set_hidden,
    set_lens,
    set_locked,
)
from .parenting import set_parent
from .path import (
    add_key,
    draw_path,
    extend_path,
    insert_weld,
    move_handle,
    move_welds,
    path_of,
    set_degree,
    transform_welds,
)
from .pose import (
    add_turns,
    flip_turn,
    key_pose,
    key_view,
    move_by,
    reset_pose,
    scale_by,
    set_pivot,
    set_turn,
    stand_on_corner,
    stand_upright,
    turn_by,
    turn_to,
)
from .repair import RepairMethod as RepairMethod
from .repair import repair
from .rotation_angles import euler_angles, set_axis_angle, set_euler
from .scans import set_reference, stand_scan_upright
from .scene_time import slide_scene, stretch_scene
from .several_copies import copy_groups, duplicate_groups, paste_groups
from .several_keys import Groups as Groups
from .several_keys import scale_groups, shift_groups
from .several_objects import (
    move_objects,
    scale_objects,
    set_parents,
    turn_objects,
)
from .smoothing import calm, smooth
from .sound import end_with_sound, mark_beats, move_sound, set_sound
from .speed_graph import add_speed_point, delete_speed_point, move_speed_point, speed_points
from .timing import add_pause, clear_timing, scale_time, set_limits, set_pause, set_timing
from .world_rates import change_world_rate, set_world_rate

__all__ = [
    "add_cut",
    "add_key",
    "add_markers",
    "add_objects",
    "add_pause",
    "add_scene",
    "add_speed_point",
    "add_turns",
    "bake",
    "calm",
    "change_world_rate",
    "choose_times",
    "clear_rotation",
    "clear_shake",
    "clear_timing",
    "close_loop",
    "copy_groups",
    "copy_keys",
    "copy_object",
    "cut_on_markers",
    "delete_cut",
    "delete_group",
    "delete_keys",
    "delete_marker",
    "delete_object",
    "delete_speed_point",
    "draw_path",
    "duplicate",
    "duplicate_groups",
    "duplicate_keys",
    "ease",
    "ease_group",
    "end_with_sound",
    "euler_angles",
    "extend_path",
    "fit",
    "flip_turn",
    "follow",
    "import_scene",
    "insert_weld",
    "key_channel",
    "key_pose",
    "key_view",
    "look_at",
    "mark_beats",
    "mark_intended",
    "mirror",
    "move_by",
    "move_cut",
    "move_handle",
    "move_marker",
    "move_objects",
    "move_sound",
    "move_speed_point",
    "move_welds",
    "open_loop",
    "paste_groups",
    "paste_keys",
    "paste_objects",
    "path_of",
    "point_to_look_at",
    "relink",
    "rename",
    "rename_marker",
    "repair",
    "replace_assets",
    "reset_pose",
    "retime_together",
    "scale_by",
    "scale_group",
    "scale_groups",
    "scale_objects",
    "scale_time",
    "set_acceleration",
    "set_aim",
    "set_at",
    "set_axis_angle",
    "set_channel",
    "set_degree",
    "set_duration",
    "set_euler",
    "set_film_back",
    "set_floor",
    "set_focal_length",
    "set_forward",
    "set_frame_rate",
    "set_group_mode",
    "set_hidden",
    "set_key",
    "set_lens",
    "set_limits",
    "set_locked",
    "set_mode",
    "set_pace",
    "set_parent",
    "set_parents",
    "set_pause",
    "set_pivot",
    "set_play_range",
    "set_radius",
    "set_reference",
    "set_shake",
    "set_sound",
    "set_tcb",
    "set_times",
    "set_timing",
    "set_turn",
    "set_value",
    "set_velocity",
    "set_volume",
    "set_weight",
    "set_world_rate",
    "shift_component",
    "shift_group",
    "shift_groups",
    "slide_keys",
    "slide_scene",
    "smooth",
    "speed_points",
    "stand_on_corner",
    "stand_scan_upright",
    "stand_upright",
    "stop_following",
    "stretch_scene",
    "tilt_component",
    "transform_welds",
    "turn_by",
    "turn_objects",
    "turn_to",
]

check_exports(__name__)
