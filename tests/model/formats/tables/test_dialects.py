"""The exports of motion-capture systems, robots and simulators, against SciPy's rotations."""

from dataclasses import asdict

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from weldline.model import WeldlineError
from weldline.model.formats import ReadOptions, survey
from weldline.model.formats.text import OPENING

COUNT = 6
TIMES = np.arange(COUNT) / 100
POINTS = np.random.default_rng(5).normal(size=(COUNT, 3)).round(4)
TURNS = Rotation.from_rotvec(np.random.default_rng(6).uniform(-1, 1, (COUNT, 3)))
XYZW = TURNS.as_quat()
WXYZ = XYZW[:, [3, 0, 1, 2]]
FRAMES, ZEROS = np.arange(COUNT), np.zeros((COUNT, 36), int)
NANOSECONDS = 1_700_000_000_980_000_000 + FRAMES * 10**7
SEC_NANOSEC = np.column_stack(divmod(NANOSECONDS, 10**9))
ARRIVALS = 1_800_000_000 + FRAMES * 0.013


def rows(*parts, separator=","):
    """Text from columns, tables and cells that every row has."""
    tables = [
        [[each]] * COUNT if isinstance(each, str) else each.reshape(COUNT, -1).tolist()
        for each in parts
    ]
    lines = (separator.join(str(c) for table in tables for c in table[n]) for n in range(COUNT))
    return "\n".join(lines) + "\n"


def fields(prefix, position="position", rotation="orientation", mark="."):
    names = [f"{position}{mark}{a}" for a in "xyz"] + [f"{rotation}{mark}{a}" for a in "xyzw"]
    return ",".join(prefix + name for name in names)


def vicon(title="Objects", name="Global Angle rig:rig", unit="rad", first=1):
    angles = TURNS.as_rotvec(degrees=unit == "deg")
    return (
        f"{title}\n100\n,,{name},,,,,\nFrame,Sub Frame,RX,RY,RZ,TX,TY,TZ\n"
        f",,{unit},{unit},{unit},mm,mm,mm\n" + rows(FRAMES + first, "0", angles, POINTS * 1000)
    )


def motive(kind="Quaternion", bodies=("rig",)):
    angles = XYZW
    if kind != "Quaternion":
        angles = TURNS.as_euler(kind, degrees=True)[:, np.argsort(list(kind))]
    axes = "XYZW"[: angles.shape[1]]
    own = [*(("Rotation", a) for a in axes), *(("Position", a) for a in "XYZ")]
    columns = [
        *(
            ("Rigid Body", b, "1", *each)
            for b in bodies
            for each in [*own, ("Mean Marker Error", "")]
        ),
        *(("Rigid Body Marker", "rig:Marker1", "1", "Position", a) for a in "XYZ"),
        *(("Marker", "Unlabeled 1007", '"7F:4CF0"', "Position", a) for a in "XYZ"),
    ]
    starts = (",Type", ",Name", ",ID", ",", "Frame,Time (Seconds)")
    head = [
        ",".join([start, *row])
        for start, row in zip(starts, zip(*columns, strict=True), strict=True)
    ]
    poses = [part for n in range(len(bodies)) for part in (angles, (POINTS + n) * 1000, "0.2")]
    return (
        "Format Version,1.23,Take Name,Take in cm,Capture Frame Rate,200.000000,Export Frame Rate,"
        f"100.000000,Rotation Type,{kind},Length Units,Millimeters,Coordinate Space,Global\n\n"
        + "\n".join(head) + "\n" + rows(FRAMES, TIMES, *poses, "1,2,3,,,")
    )  # fmt: skip


MARKERS = (
    "\nTrajectories\n100\n,,rig:A,,,rig:B,,\nFrame,Sub Frame,X,Y,Z,X,Y,Z\n,,mm,mm,mm,mm,mm,mm\n"
)
MARKERS += rows(FRAMES + 1, "0", POINTS * 1000, POINTS)
FORCES = "Devices\n1000\n,,Plate - Force,,\nFrame,Sub Frame,Fx,Fy,Fz\n,,N,N,N\n"
FORCES += "1,0,0.5,0.5,0.5\n" * (OPENING // 15) + "\n"
UNIX, BOOT = 1700000000.98, 12.5
STAMP = "header.seq,header.stamp.secs,header.stamp.nsecs,header.frame_id"
# The text, the object's name, the up axis, and the stamp of the first row.
EXPORTS = {
    "Vicon Tracker": (vicon(), "rig", "+z", 0),
    "Vicon, cropped": (vicon(first=1251), "rig", "+z", BOOT),
    "Vicon Nexus": (FORCES + vicon("Segments", "Ann:Root", "deg") + MARKERS, "Ann:Root", "+z", 0),
    "Motive": (motive(), "rig", "+y", 0),
    "Motive, with its clock": (
        motive().replace(",Length", ",Capture Start Time,2023-11-14 10.13.20.980 PM,Length"),
        "rig", "+y", UNIX,
    ),
    "Motive XYZ": (motive("XYZ"), "rig", "+y", 0),
    "Motive YZX": (motive("YZX"), "rig", "+y", 0),
    "rostopic": (
        f"%time,field.header.seq,field.header.stamp,field.header.frame_id,{fields('field.pose.')}\n"
        + rows(NANOSECONDS + FRAMES**2 * 999, FRAMES, NANOSECONDS, "map", POINTS, XYZW),
        "move", "+z", UNIX,
    ),
    "rostopic, simulated and with no stamps": (
        f"%time,field.header.stamp,{fields('field.pose.pose.')}\n"
        + rows(12_500_000_000 + FRAMES * 10**7, "0", POINTS, XYZW),
        "move", "+z", BOOT,
    ),
    "bagpy": (
        f"Time,{STAMP},child_frame_id,{fields('pose.pose.')},pose.covariance,twist.twist.linear.x\n"
        + rows(ARRIVALS, FRAMES, SEC_NANOSEC, "odom,base", POINTS, XYZW, '"(0.0, 0.0)",1'),
        "move", "+z", UNIX,
    ),
    "ROS 2": (
        f"header.stamp.sec,header.stamp.nanosec,{fields('pose.')}\n"
        + rows(SEC_NANOSEC, POINTS, XYZW),
        "move", "+z", UNIX,
    ),
    "PlotJuggler": (
        f"__time,/depth/z,/pose/header/stamp/sec,/pose/header/stamp/nanosec,"
        f"{fields('/pose/pose/', mark='/')},/pose/pose/orientation/yaw\n1799999999.5,3,,,,,,,,,,\n"
        + rows(ARRIVALS, "", SEC_NANOSEC * 1.0, POINTS, XYZW, "0.1"),
        "pose", "+z", UNIX,
    ),
    "ros2 echo": (rows(SEC_NANOSEC, "map", POINTS, XYZW), "move", "+z", UNIX),
    "ros2 echo of odometry": (
        rows(SEC_NANOSEC, "odom,base_link", POINTS, XYZW, ZEROS, POINTS, POINTS, ZEROS),
        "move", "+z", UNIX,
    ),
    "ros2 echo of tf": (rows(SEC_NANOSEC, "odom,base", POINTS, XYZW), "base", "+z", UNIX),
    "PX4": (
        "timestamp,timestamp_sample,position[0],position[1],position[2],q[0],q[1],q[2],q[3],"
        "velocity[0],pose_frame\n"
        + rows(*[12_500_000 + FRAMES * 10**4] * 2, POINTS, WXYZ, "nan,1"),
        "move", "-z", BOOT,
    ),
    "AirSim": (
        "VehicleName\tTimeStamp\tPOS_X\tPOS_Y\tPOS_Z\tQ_W\tQ_X\tQ_Y\tQ_Z\tImageFile\n"
        + rows("Drone1", NANOSECONDS // 10**6, POINTS, WXYZ, "a.png;b.png", separator="\t"),
        "Drone1", "-z", UNIX,
    ),
    "VINS": (rows(NANOSECONDS, POINTS, WXYZ, POINTS, ""), "move", "+z", UNIX),
    "VINS after loop closure": (rows(NANOSECONDS, POINTS, WXYZ, ""), "move", "+z", UNIX),
}  # fmt: skip


@pytest.mark.parametrize("program", EXPORTS)
def test_an_export_gives_its_poses_with_no_options(opened, file_of, apart, program):
    text, name, up, origin = EXPORTS[program]
    scene = opened(text).scene
    assert ([each.name for each in scene], scene.up, scene.fps) == ([name], up, 100)
    assert (scene.time_origin, scene.duration) == (origin, approx(TIMES[-1]))
    positions, rotations = scene.pose(name, TIMES)
    assert positions == approx(POINTS)
    assert apart(rotations, TURNS) < 1e-9
    found = survey(file_of(text), ReadOptions())[1]
    assert found.states_up and not found.question
    assert opened(text, **asdict(found.options)).scene == scene


@pytest.mark.parametrize("program", ["rostopic", "ROS 2", "PlotJuggler", "PX4", "AirSim"])
def test_an_export_may_be_saved_again_with_its_columns_moved(opened, program):
    text = EXPORTS[program][0]
    cells = (line.replace("\t", ",").split(",") for line in text.splitlines())
    moved = "".join('"' + '","'.join([row[0], *row[:0:-1]]) + '"\n' for row in cells)
    assert opened(moved).scene == opened(text).scene


def test_vicon_subjects_have_their_own_gaps(opened):
    text = (
        "Objects\n100\n,,Global Angle a:a,,,,,,Global Angle b:b,,,,,,Global Angle c:c,,,,,\n"
        f"Frame,Sub Frame{',RX,RY,RZ,TX,TY,TZ' * 3}\n,{',rad,rad,rad,mm,mm,mm' * 3}\n"
        "1,0,1.2092,1.2092,1.2092,1,0,0\n2,0,,,,,,,0,0,0,5,0,0,,,,,,\n3,0\n4,0,0,0,0,4,0,0,0,0,0,7,0,0\n"
    )
    loaded = opened(text + MARKERS)
    assert {each.name: each.position.times.tolist() for each in loaded.scene} == {
        "a": [0, 0.03],
        "b": [0.01, 0.03],
    }
    assert loaded.scene["a"].rotation(0) == approx([0.5] * 4, abs=1e-5)
    for words in (
        "left out Trajectories",
        "'c', which never has a pose",
        "'a': Left out 2 dropouts",
    ):
        assert words in " ".join(loaded.notes)


def test_markers_are_objects_where_there_is_no_body(opened):
    assert opened(MARKERS).scene.pose("rig:A", TIMES)[0] == approx(POINTS)
    text = motive().replace("Rigid Body,", "Marker,")
    assert opened(text).scene.pose("rig", TIMES)[0] == approx(POINTS)


def test_each_rigid_body_is_an_object_and_the_markers_are_named(opened):
    loaded = opened(motive(bodies=("rig", "Wand 2")))
    assert [each.name for each in loaded.scene] == ["rig", "Wand 2"]
    assert loaded.scene.pose("Wand 2", TIMES)[0] == approx(POINTS + 1)
    for name in ("rig:Marker1", "Unlabeled 1007", "Wand 2 Mean Marker Error"):
        assert name in " ".join(loaded.notes)


def test_each_topic_keeps_its_own_stamps(opened):
    names = [f"/{n}/header/stamp,{fields(f'/{n}/pose/', mark='/')}" for n in ("gps", "slam")]
    pose, none = ",0,0,0,0,0,1", "," * 8
    lines = [f"7,50.5,1{pose}{none}", f"8{none},51,5{pose}", f"9,52,2{pose}{none}"]
    scene = opened("\n".join([f"__time,{','.join(names)}", *lines])).scene
    assert [(each.name, *each.position.times) for each in scene] == [("gps", 0, 1.5), ("slam", 0.5)]


def test_transforms_are_carried_by_their_parent_frames(opened):
    names = "header.stamp,header.frame_id,child_frame_id," + fields(
        "transform.", "translation", "rotation"
    )
    header = "%time," + ",".join(f"field.transforms0.{name}" for name in names.split(","))
    lines = [
        f"9,{t}000000000,{frames},{x * t},0,0,0,0,0,1"
        for t in (1, 2)
        for frames, x in (("map,odom", 10), ("odom,base", 1))
    ]
    assert opened("\n".join([header, *lines])).scene.pose("base", 1)[0] == approx([22, 0, 0])


def test_a_plain_table_with_px4s_names_keeps_its_seconds(opened):
    assert opened("timestamp,q[0],q[1],q[2],q[3]\n0,1,0,0,0\n0.5,1,0,0,0\n").scene.duration == 0.5


def test_px4_heading_turns_about_the_down_axis(opened, apart):
    header = "timestamp,ref_timestamp,x,y,z,delta_xy[0],delta_z,vx,heading,delta_heading,z_valid\n"
    scene = opened(header + rows(FRAMES * 10**4 + 5, "0", POINTS, "0,0,9", TIMES, "0,1")).scene
    assert (
        apart(scene.pose("move", TIMES)[1], Rotation.from_rotvec(np.outer(TIMES, [0, 0, 1]))) < 1e-9
    )
    assert scene.pose("move", TIMES)[0] == approx(POINTS)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("timestamp,timestamp_sample,device_id,x,y,z\n1,1,7,0,0,9.8\n", "sensor's readings"),
        (FORCES[:200], "Devices, but no table of Objects"),
        (motive().replace("Global", "Local").replace("Rigid Body,", "Bone,"), "global coordinates"),
        (vicon().partition("100\n")[2], "--input-fps"),
        (MARKERS.lstrip() + "\n" + vicon().replace("\n2,0,", "\n2,0,x"), "line 19, column 'RX"),
    ],
)
def test_what_cannot_be_read_says_why(opened, text, cause):
    with pytest.raises(WeldlineError, match=cause):
        opened(text)
