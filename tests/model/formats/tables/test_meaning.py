"""What a plain table says of itself is used, and what it leaves in doubt is asked."""

import re
from datetime import UTC, datetime

import numpy as np
import pytest
from pytest import approx

from weldline.model.formats import ReadOptions, survey
from weldline.model.formats.exchange import AmbiguousError

ROWS = "t,x,y,z\n0,0,0,0\n2,500,0,0\n"


def timed(times, name="time"):
    return f"{name},x,y,z\n" + "".join(f"{t},{n},0,0\n" for n, t in enumerate(times))


@pytest.fixture
def advised(opened, file_of):
    """The question that a table raises, and the scene that its first advice gives."""

    def followed(text):
        with pytest.raises(AmbiguousError) as asked:
            opened(text)
        option, value = re.search(r"Say so with --(\S+) (\S+)", str(asked.value)).groups()
        option, value = option.replace("-", "_"), value.rstrip(",")
        found = survey(file_of(text), ReadOptions())[1]
        assert option in found.offered and found.question in str(asked.value)
        if option == "columns":
            value = tuple(role.strip("_") for role in value.split(","))
            assert found.suggested_columns[: len(value)] == value
        return found.question, opened(text, **{option: value}).scene

    return followed


@pytest.mark.parametrize(
    ("above", "time", "x", "up"),
    [
        ("# units: mm", 2, 0.5, "+y"),
        ("# scale: mm", 2, 0.5, "+y"),
        ("Length Units,Centimeters,Force Units,N", 2, 5, "+y"),
        ("# length_unit = in", 2, 12.7, "+y"),
        ("# units: ms, mm; Z up", 0.002, 0.5, "+z"),
        ("% Positions in millimetres, time in ms\n% up axis: -y", 0.002, 0.5, "-y"),
        ("Flight path (ft)\n// frame: NED", 2, 152.4, "-z"),
        ("# Marker size (mm): 14\n# speed in m/s, taken in the lab, set up by X", 2, 500, "+y"),
    ],
)
def test_the_lines_above_the_header_are_used(opened, above, time, x, up):
    scene = opened(f"{above}\n{ROWS}").scene
    assert (scene.duration, scene.pose("move", time)[0][0], scene.up) == (time, approx(x), up)


def test_recordings_use_them_too_and_options_come_first(opened):
    for row in ("1 500 0 0 0 0 0 1\n", "1 0 0 500 0 1 0 0 0 0 1 0\n"):
        assert opened("# units: mm\n" + row, "a.txt").scene.pose("a", 0)[0][0] == 0.5
    assert opened("# units: mm\n" + ROWS, length_unit="cm").scene.pose("move", 2)[0][0] == 5


@pytest.mark.parametrize("above", ["# fps: 120", "Sample rate (Hz),120", "Recorded at 120 Hz"])
def test_a_stated_rate_times_the_rows(opened, above):
    assert opened(f"{above}\nx,y,z\n0,0,0\n1,0,0\n").scene.duration == 1 / 120
    assert opened(f"{above}\n{timed(np.arange(400) * 8.333)}").scene.duration == approx(3.325, 1e-3)


def test_a_stated_start_is_the_clock(opened):
    assert opened("# start time: 1970-01-02T00:00:01Z\n" + ROWS).scene.time_origin == 86401


@pytest.mark.parametrize("above", ["# units: px", "# units: mm\n# positions in cm"])
def test_an_unknown_or_contradictory_unit_is_asked(advised, above):
    assert "The file says" in advised(f"{above}\n{ROWS}")[0]


@pytest.mark.parametrize(("names", "up"), [("north,east,down", "-z"), ("East (m),North,Up", "+z")])
def test_directions_are_axes(opened, names, up):
    scene = opened(f"t,{names}\n0,1,2,3\n").scene
    assert (*scene.pose("move", 0)[0], scene.up) == (1, 2, 3, up)


@pytest.mark.parametrize(
    ("times", "seconds"),
    [
        (1234 + 5 * np.arange(400), 3.229),
        ((np.arange(61) * 1000 / 60).round(3), 1),
        (1234 + np.arange(1001), 2.234),
        (1_200_000_000 + 10_000 * np.arange(101), 1),  # Microseconds, of Unix time's size.
        (10**12 + 10**7 * np.arange(101), 1),  # Nanoseconds, of the size of Unix milliseconds.
        (45123.5 + np.arange(31) / 86400, 30),
        (45123.5 + np.arange(31) / 24, 30 * 3600),
        ([0, 16.667, 33.333], 0.033333),
        (["10:00", "10:10"], 600),
    ],
)
def test_a_doubtful_unit_of_time_is_asked(advised, times, seconds):
    question, scene = advised(timed(times))
    assert ("'time'" in question, scene.duration) == (True, approx(seconds, 1e-5))


@pytest.mark.parametrize(
    ("first", "count", "step", "origin"),
    [
        (52000.25, 61, 1 / 60, 52000.25),
        (45000.25, 101, 0.01, 45000.25),
        (312.5, 101, 0.01, 312.5),
        (52000, 12, 1, 52000),
        (1_700_000_000, 40, 10, 1_700_000_000),
        (2, 101, 0.01, 0),
        (100, 5, 2, 0),
    ],
)
def test_a_late_start_is_a_clock_unless_it_may_be_meant(opened, first, count, step, origin):
    scene = opened(timed(first + step * np.arange(count))).scene
    assert scene.time_origin == origin
    assert scene.duration == approx(first - origin + step * (count - 1))


@pytest.mark.parametrize(
    ("name", "first", "last"),
    [
        ("Date,Time", "2024-03-08,23:00:00", "2024-03-14,10:30:00"),
        ("Date,Time", "3/8/2024,11:00 PM", "3/14/2024,10:30 AM"),
        ("Datum,Zeit", "08.03.24,23:00", "14.03.24,10:30"),
        ("Date,Time", "45359,23:00:00", "45365,10:30:00"),
        ("Timestamp", "8 Mar 2024 23:00", '"March 14, 2024 11:30:00 +01:00"'),
        ("Date", "45359.958333333336", "45365.4375"),
        ("Date,time", "2024-03-08,1709938800", "2024-03-14,1710412200"),
        ("sec,nsec", "1709938800,0", "1710412199,1000000000"),
    ],
)
def test_dates_and_times_make_one_stamp(opened, name, first, last):
    unit = {"time_unit": "s"} if name == "Date,time" else {}
    scene = opened(timed([first, last], name), **unit).scene
    assert scene.time_origin == approx(datetime(2024, 3, 8, 23, tzinfo=UTC).timestamp(), abs=1e-3)
    assert scene.duration == approx(5 * 86400 + 11.5 * 3600)


def test_the_order_of_day_and_month_is_asked(opened, advised):
    text = timed(["01/02/2024,10:00", "02/02/2024,10:00"], "Date,Time")
    assert advised(text)[1].duration == 86400
    assert opened(text, date_order="mdy").scene.duration == 31 * 86400


@pytest.mark.parametrize("times", [["10:00.0", "10:10.0"], ["59:55", "60:05"]])
def test_minutes_and_seconds_need_no_question(opened, times):
    assert opened(timed(times)).scene.duration == 10


def labelled(name, labels, offset=0.0, shared=False, count=40):
    """A circle, of which every other row is moved by `offset`."""
    times = (np.arange(count) // (1 + shared) / 10).tolist()
    return f"t,{name},x,y,z\n" + "".join(
        f"{t},{labels[n % len(labels)]},{np.cos(t)},{np.sin(t)},{offset * (n % 2)}\n"
        for n, t in enumerate(times)
    )


@pytest.mark.parametrize("shared", [True, False])
@pytest.mark.parametrize("name", ["marker", "name", "model"])
def test_labels_that_take_turns_are_objects(opened, name, shared):
    scene = opened(labelled(name, "AB", 1, shared)).scene
    assert {each.name: set(each.position.values[:, 2]) for each in scene} == {"A": {0}, "B": {1}}


@pytest.mark.parametrize(
    ("name", "labels", "offset"),
    [
        ("status", "AB", 0),
        ("note", "AB", 0),
        ("note", "A" * 20 + "B" * 20, 0),
        ("q", ["ok", "lost"], 1),
    ],
)
def test_a_status_splits_nothing_and_is_named(opened, name, labels, offset):
    loaded = opened(labelled(name, labels, offset))
    assert [len(each.position) for each in loaded.scene] == [40]
    assert f"Left out column '{name}'." in loaded.notes


def test_numbers_that_share_times_are_objects_under_any_name(opened):
    assert [each.name for each in opened(labelled("tag", "47", 1, shared=True)).scene] == ["4", "7"]


def test_a_few_labels_that_take_turns_are_asked(advised):
    question, scene = advised(labelled("who", "AB", 1, count=6))
    assert ("'who'" in question, [each.name for each in scene]) == (True, ["A", "B"])


def test_every_column_that_is_left_out_is_named(opened):
    names = ["vx", "battery", "note", *(f"sensor {letter}" for letter in "cdefghijk")]
    run = [f"cov{n}" for n in range(36)]
    (note,) = opened(f"t,x,y,z,{','.join(names + run)}\n0,0,0,0{',1' * 48}\n").notes
    assert note == f"Left out column {', '.join(map(repr, names))}, 'cov0' to 'cov35'."


@pytest.mark.parametrize(
    "text", ["t,px,py,pz,x,y,z\n0,9,9,9,1,2,3", "t,x,y,pos_x,pos_y,pos_z\n0,9,9,1,2,3"]
)
def test_the_best_named_vector_is_taken_whole(opened, text):
    assert opened(text).scene.pose("move", 0)[0].tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("header", "row", "named"),
    [
        ("n,t,c_x,d_x,c_y,d_y,c_z,d_z,qw,qx,qy,qz", "7,{},1,9,2,9,3,9,.8,.6,0,0", "'c_x' or 'd_x'"),
        (
            "t,gt_qw,gt_qx,gt_qy,gt_qz,est_x,est_y,est_z,gt_x,gt_y,gt_z,est_qw,est_qx,est_qy,est_qz",
            "{},1,0,0,0,1,2,3,9,9,9,.8,.6,0,0",
            "'gt_qw' or 'est_qw'",
        ),
        ("t,x,y,z,q1,q2,q3,q4", "{},1,2,3,.6,0,0,.8", "'q4'"),
        ("", "{},1,2,3,.8,.6,0,0", "8 columns"),
        ("", "{},1,2,3,.6,0,0,.8", "8 columns"),
        ("", "1,2,3,.6,0,0,.8,{}", "8 columns"),
        ("", "{},77,base,1,2,3,.6,0,0,.8,9,9", "12 columns"),
        ("when,Ost,Nord,Höhe,i,j,k,l", "{},1,2,3,.8,.6,0,0", "'Ost'"),
    ],
)
def test_the_advice_on_columns_gives_the_right_pose(advised, header, row, named):
    question, scene = advised("\n".join([header, row.format(0), row.format(0.5)]))
    assert named in question
    assert (scene.duration, *np.hstack(scene.pose("move", 0))) == approx(
        [0.5, 1, 2, 3, 0.8, 0.6, 0, 0]
    )


def test_numbers_that_take_turns_on_separate_paths_are_objects(opened):
    def names(apart):
        rows = "".join(f"{n / 20},{n % 2 + 1},{n / 100},{n % 2 * apart},0\n" for n in range(40))
        return [each.name for each in opened("t,sensor,x,y,z\n" + rows).scene]

    assert (names(5), names(0)) == (["1", "2"], ["move"])


def test_a_time_of_day_beside_a_date_counts_under_any_name(opened):
    rows = "".join(f"2024-03-{10 + n // 2},{8 + n}:30:00,{n},0,0\n" for n in range(4))
    assert opened("Day,Clock,x,y,z\n" + rows).scene.duration == 27 * 3600
