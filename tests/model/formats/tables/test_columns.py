"""What a table's columns mean, and what is asked when the file does not say."""

from dataclasses import asdict

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from weldline.model import Mode, WeldlineError
from weldline.model.formats import ReadOptions, survey
from weldline.model.formats.exchange import AmbiguousError
from weldline.model.formats.tables.naming import roles_named
from weldline.model.formats.text import OPENING

ROS = "field.pose.position.x,field.pose.position.y,field.pose.position.z"


@pytest.mark.parametrize(
    ("names", "roles"),
    [
        ("Time (s),Pos X,Pos Y,Pos Z", "t x y z"),
        ("time_ms,x_mm,y_mm,z_mm,vx,vy,vz,wx,wy,wz", "t x y z _ _ _ _ _ _"),
        ("timestamp,tx,ty,tz,qx,qy,qz,qw", "t x y z qx qy qz qw"),
        ("stamp,px,py,pz,ox,oy,oz,ow", "t x y z qx qy qz qw"),
        ("seconds,posX,posY,posZ,rotX,rotY,rotZ,rotW", "t x y z qx qy qz qw"),
        ("Frame,translateX,translateY,translateZ,rotateX,scaleX", "frame x y z rx sx"),
        ("frame,t,XPOS,YPOS,ZPOS,Roll,Pitch,Yaw,yaw_rate", "_ t x y z rx ry rz _"),
        ("t,tx,ty,tz,x,y,z,w", "t x y z qx qy qz qw"),
        ("t,x,y,z,q[0],q[1],q[2],q[3],roll", "t x y z qw qx qy qz _"),
        ("t,gyro_x,x,x (m/s),target_x,exposure time", "t _ x _ _ _"),
        ("t [s],p_RS_R_x [m],q_RS_w [],v_RS_R_x [m s^-1],b_w_RS_S_x", "t x qw _ _"),
        (f"time,field.header.stamp,field.header.frame_id,{ROS}", "t _ _ x y z"),
        ("t,Position (X),Location.Y,ｚ（ｍｍ）", "t x y z"),
    ],
)
def test_names_in_the_spellings_of_real_tools(names, roles):
    assert " ".join(role or "_" for role in roles_named(names.split(","))) == roles


def test_a_row_of_groups_tells_like_names_apart(opened):
    text = ",Rotation,,,,Position,,\nTime,X,Y,Z,W,X,Y,Z\n0,0.6,0,0,0.8,1,2,3\n"
    assert np.hstack(opened(text).scene.pose("move", 0)) == approx([1, 2, 3, 0.8, 0.6, 0, 0])


def test_units_come_from_the_header_unless_they_are_given(opened):
    text = "time_ms,X (mm),y[cm],z_in\n0,0,0,0\n1500,1001,250,10\n"
    path = opened(text).scene["move"].position
    assert (path.times[1], *path.values[1]) == (1.5, 1.001, 2.5, 0.254)
    path = opened(text, length_unit="m", time_unit="s").scene["move"].position
    assert (path.times[1], *path.values[1]) == (1500, 1001, 250, 10)


@pytest.mark.parametrize(
    ("names", "scale", "options", "sequence"),
    [
        ("roll,pitch,yaw", 180 / np.pi, {}, "xyz"),
        ("rx (rad),ry (rad),rz (rad)", 1, {}, "xyz"),
        ("rx,ry,rz", 1, {"angle_unit": "rad", "euler_order": "xyz"}, "XYZ"),
    ],
)
def test_euler_angles_match_scipy(opened, text_of, apart, names, scale, options, sequence):
    angles = np.random.default_rng(2).uniform(-3, 3, (12, 3))
    text = f"t,{names}\n" + text_of(np.column_stack([range(12), angles * scale]), ",")
    scene = opened(text, **options).scene
    assert apart(scene.pose("move", range(12))[1], Rotation.from_euler(sequence, angles)) < 1e-12
    assert scene.up == ("+z" if "yaw" in names else "+y")


@pytest.mark.parametrize(
    ("yaws", "unit"),
    [
        ([0, 45, 90], "deg"),
        ([0, 1.5708, 3.1416], "rad"),
        ((np.arange(40) * 0.2 + np.pi) % (2 * np.pi) - np.pi, "rad"),
        ([0, 0.3, 1.2], None),
        (np.arange(40) * 0.27, None),
    ],
)
def test_the_unit_of_angles_is_told_from_their_values_or_asked(file_of, text_of, yaws, unit):
    text = "t,yaw\n" + text_of(list(enumerate(yaws)), ",")
    _, found = survey(file_of(text), ReadOptions())
    assert (found.options.angle_unit, bool(found.question)) == (unit, unit is None)


TICKS = "t,x,y,z\n" + "".join(f"{n * 20},0,0,0\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "option", "answer"),
    [
        ("0,1,2,3,0,0,0,1\n", "columns", ("t", "x", "y", "z", "qx", "qy", "qz", "qw")),
        ("t,x,y\n0,1,2\n", "columns", ("t", "x", "y")),
        ("0,1,2,3\n", "columns", ("x", "y", "z", "t")),
        ("t,x,y,z,q1,q2,q3,q4\n0,1,2,3,0,0,0,1\n", "columns", ("t", "x", "y", "z")),
        ("t,x,y,z,X\n0,1,2,3,4\n", "columns", ("t", "", "y", "z", "x")),
        ("t,x,y,z,yaw\n0,1,2,3,0.4\n", "angle_unit", "rad"),
        ("t,x (px),y (px),z (px)\n0,1,2,3\n", "length_unit", "mm"),
        ("t\tx\ty\tz\n0\t1,234\t2\t3\n", "decimal", "comma"),
        (TICKS, "time_unit", "ms"),
    ],
)
def test_a_question_names_the_option_that_settles_it(opened, file_of, text, option, answer):
    with pytest.raises(AmbiguousError, match="--" + option.replace("_", "-")):
        opened(text)
    _, found = survey(file_of(text), ReadOptions())
    assert "?" in found.question and "--" not in found.question
    assert option in found.offered and getattr(found.options, option) is None
    assert not survey(file_of(text), ReadOptions(**{option: answer}))[1].question
    assert opened(text, **{option: answer}).scene["move"].position


def test_a_survey_shows_how_the_file_would_be_read(opened, file_of):
    text = "Log\nX (mm);Y (mm);Z (mm);Yaw;Remark\n1,5;2;3;90;up\n4;5;6;0;\n"
    _, found = survey(file_of(text), ReadOptions())
    assert found.headers == ("X (mm)", "Y (mm)", "Z (mm)", "Yaw", "Remark")
    assert found.rows == (("1,5", "2", "3", "90", "up"), ("4", "5", "6", "0", ""))
    assert found.options.columns == ("x", "y", "z", "rz", "")
    assert set(found.offered) - {"read_as"} == {
        n for n, value in asdict(found.options).items() if value
    }
    assert opened(text, **asdict(found.options)).scene == opened(text).scene


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_survey_does_not_ask_what_a_late_row_answers(file_of, encoding):
    rows = "".join(f"{n},0.3,é\n" for n in range(OPENING // 8))
    _, found = survey(file_of(f"t,yaw,note\n{rows}1e6,170,é\n".encode(encoding)), ReadOptions())
    assert (found.question, found.options.angle_unit) == ("", "deg")


def test_a_survey_does_not_settle_what_a_late_row_leaves_open(file_of):
    rows = "".join(f"{n},0\n" for n in range(OPENING // 4))
    _, found = survey(file_of(f"t,yaw\n{rows}1e6,0.3\n"), ReadOptions())
    assert (found.options.angle_unit, "radians?" in found.question) == (None, True)


def test_row_numbers_are_not_objects_even_if_a_stamp_repeats(opened):
    scene = opened("id,t,x,y,z\n1,0,0,0,0\n2,1,1,0,0\n3,1,1,0,0\n4,2,2,0,0\n").scene
    assert [len(each.position) for each in scene] == [3]


def test_ids_that_look_alike_are_pointed_out(opened):
    loaded = opened("name,t,x,y,z\nArm,0,0,0,0\nLeg,0,0,0,0\narm,1,0,0,0\n")
    assert loaded.notes == ("'Arm' and 'arm' look alike, but are two objects.",)


def test_rows_without_times_are_frames(opened):
    scene = opened("0,0,0\n1,0,0\nnan,nan,nan\n3,1,0\n", input_fps=2).scene
    assert (scene["move"].position.times.tolist(), scene.fps) == ([0, 0.5, 1.5], 2)
    assert scene["move"].rotation is None
    assert opened("frame,x,y,z\n3,0,0,0\n60,1,1,1\n").scene["move"].position.times[1] == 2


def test_an_id_makes_an_object_of_each(opened):
    scene = opened("id,x,y,z,t\nb,0,0,1,0\na,5,0,0,0\nb,0,1,1,2\n").scene
    assert [(each.name, len(each.position)) for each in scene] == [("b", 2), ("a", 1)]
    assert scene["b"].position.mode(0) == Mode.LEVEL


@pytest.mark.parametrize(
    ("first", "second", "origin"),
    [
        ("2", "2.5", 0),
        ("1700000000.1", "1700000000.6", 1700000000.1),
        ("1700000000100", "1700000000600", 1700000000.1),
        ("1970-01-03T00:00:00Z", "1970-01-03 01:00:00.5+01:00", 2 * 86400),
        ("12:00:59.75", "12:01:00.25", 12 * 3600 + 59.75),
    ],
)
def test_stamps_count_from_zero_and_plain_times_stay(opened, first, second, origin):
    scene = opened(f"time,x,y,z\n{first},0,0,0\n{second},1,1,1\n").scene
    assert scene.time_origin == origin
    assert scene["move"].position.times.tolist() == ([0, 0.5] if origin else [2, 2.5])


@pytest.mark.parametrize(
    "options", [{"columns": ("t", "u")}, {"length_unit": "ell"}, {"input_fps": 0}, {"up": "y"}]
)
def test_a_bad_option_is_refused(opened, options):
    with pytest.raises(WeldlineError, match=r"one of|must be"):
        opened("1,2,3\n", **options)
