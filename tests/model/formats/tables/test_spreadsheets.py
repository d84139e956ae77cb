"""However a spreadsheet saves a table, it reads as the clean one does."""

import re

import pytest
from pytest import approx

from weldline.model import WeldlineError, load
from weldline.model.formats.exchange import AmbiguousError

CLEAN = "t,x,y,z\n0,1234.5,-2.25,3\n0.5,4,5.125,6\n2,7,8,-9.5\n"
HEADER, *ROWS = CLEAN.splitlines()
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def each_line(change):
    return "\n".join(map(change, CLEAN.splitlines()))


FORMS = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 big": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "cp1252": ("Flug über Köln\n" + CLEAN).encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "spaces": CLEAN.replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "quoted decimal commas": re.sub(r"[^;\n]+", r'"\g<0>"', GERMAN).replace(";", ","),
    "thousands points": GERMAN.replace("1234", "1.234"),
    "thousands spaces": GERMAN.replace("1234", "1\u00a0234"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "minus sign": CLEAN.replace("-", "\u2212"),
    "one minus sign": CLEAN.replace("-", "\u2212", 1),
    "commented header": "#" + each_line(lambda line: line + ",").replace("z,", "z,unused"),
    "quotes": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "separator hint": "sep=;\n" + GERMAN,
    "title": "Flight 3 of 12,,,\n,,,\n" + CLEAN,
    "settings": "Rate,120,Frames,3,Take,1\n\n" + CLEAN,
    "comments": "# a: b - c\n" + CLEAN + "# 1,2,3,4\n",
    "empty rows": CLEAN.replace("\n", "\n\n") + ",,,\n,,,\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "full-width digits": CLEAN.replace("5.125", "５．１２５"),
    "capitals": CLEAN.upper(),
    "reversed columns": each_line(lambda line: ",".join(line.split(",")[::-1])),
    "trailing separator": each_line(lambda line: line + ","),
    "empty first column": each_line(lambda line: "," + line),
    "remarks": "\n".join([HEADER + ",Remarks", *(row + ',"a, b\nc"' for row in ROWS)]),
    "some remarks": "\n".join([HEADER + ",Remarks", ROWS[0] + ",start", *ROWS[1:]]),
    "row numbers": "\n".join(["id," + HEADER, *(f"{n},{row}" for n, row in enumerate(ROWS))]),
    "units row": "\n".join([HEADER, "s,m,m,m", *ROWS]),
    "newest first": "\n".join([HEADER, *ROWS[::-1]]),
    "shuffled": "\n".join([HEADER, ROWS[1], ROWS[0], ROWS[2]]),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_result_is_the_clean_one(opened, form):
    clean = opened(CLEAN).scene
    assert clean["move"].position.values.tolist() == [
        [1234.5, -2.25, 3],
        [4, 5.125, 6],
        [7, 8, -9.5],
    ]
    assert opened(FORMS[form]).scene == clean


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["Bäll", "é", "Façade €", "Größe", "Å–°"])
def test_short_files_decode_rightly(opened, encoding, name):
    text = f"name;t;x (µm);y;z;yaw (°)\n{name};0;1;2;3;2\n"
    assert opened(text.encode(encoding)).scene[name].position(0) == approx([1e-6, 2e-6, 3e-6])


def test_a_mark_that_could_be_either_is_asked_about(opened):
    text = "t;x;y;z\n0;1.234;0;0\n1;1,234;0;0\n"
    with pytest.raises(AmbiguousError, match=r"'1\.234' can be either.*--decimal"):
        opened(text)
    for decimal, expected in (("point", [1.234, 1234]), ("comma", [1234, 1.234])):
        path = opened(text, decimal=decimal).scene["move"].position
        assert path.values[:, 0].tolist() == expected


@pytest.mark.parametrize(
    ("rows", "x"),
    [("0;1,234;0;0", 1.234), ("0;1.234;0;0", 1.234), ("0\t1,234\t0,5\t0", 1.234)],
)
def test_a_mark_that_the_file_settles_is_not(opened, rows, x):
    header = "t;x;y;z\n" if ";" in rows else "t\tx\ty\tz\n"
    assert opened(header + rows).scene["move"].position(0)[0] == x


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,nan,0,0,1,0,0,0", "line 4, column 'x': the value is empty or NaN"),
        ("1,0,,0,1,0,0,0", "line 4, column 'y': the value is empty or NaN"),
        ("1,0,0,-inf,1,0,0,0", "line 4, column 'z': '-inf' is not a finite number"),
        ("1,0,0,1e999,1,0,0,0", "line 4, column 'z': '1e999' is not a finite number"),
        ("1,about 3,0,0,1,0,0,0", "line 4, column 'x': 'about 3' is not a number"),
        ("#DIV/0!,0,0,0,1,0,0,0", "line 4, column 't': '#DIV/0!' is not a number"),
        (",0,0,0,1,0,0,0", "line 4, column 't': the time is empty"),
        ("1,0,0,0,0,0,0,0", "line 4: a zero quaternion"),
        ("1,0,0", "line 4 has 3 values, where the table has 8"),
        ("1,0,5,0,0,1,0,0,0", "line 4 has 9 values, where the table has 8"),
        ("1,1,0,0,1,0,0,0\n0,2,0,0,1,0,0,0", "line 5: the time goes back"),
        ("0,1,0,0,1,0,0,0", "line 4: most rows share their time"),
    ],
)
def test_a_bad_row_is_named_with_its_cause(opened, rows, cause):
    with pytest.raises(WeldlineError, match=r"move\.csv: " + re.escape(cause)):
        opened(f"t,x,y,z,qw,qx,qy,qz\n0,0,0,0,1,0,0,0\n\n{rows}\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("t,x,y,z\n", "no rows of numbers"),
        ("t,x,y,z\n0,nan,nan,nan\n", "every pose is empty"),
        (bytes(range(256)), "not text"),
        ("duration,x^0,x^1,x^2,\n1,0,0,0,\n", "Crazyflie trajectory.*polynomial"),
    ],
)
def test_a_file_that_holds_no_poses_says_so(opened, content, cause):
    with pytest.raises(WeldlineError, match=cause):
        opened(content)


@pytest.mark.parametrize("order", [1, -1])
def test_a_time_of_day_goes_on_past_midnight(opened, order):
    rows = ["23:59:58.5,0,0,0", "23:59:59,1,0,0", "00:00:01,2,0,0"][::order]
    path = opened("\n".join([HEADER, *rows])).scene.lead.position
    assert path.times.tolist() == [0, 0.5, 2.5]
    assert path.values[:, 0].tolist() == [0, 1, 2]


def test_a_turn_that_two_rows_cannot_hold_is_reported(opened):
    assert "'yaw (deg)' changes by 360°" in opened("t,yaw (deg)\n0,0\n4,360").notes[0]
    assert not opened("t,yaw (deg)\n0,0\n2,120\n4,240\n6,360").notes


def test_a_workbook_is_told_from_a_table(opened):
    with pytest.raises(WeldlineError, match="save the table as CSV"):
        opened(b"PK\3\4\24\0xl/workbook.xml", "move.xlsx")


def test_a_name_that_looks_like_a_comment_is_not_dropped(tmp_path):
    rows = "name,t,x,y,z\nb,0,0,0,0\n{0}1,0,0,0,0\nb,1,2,0,0\n#remark\n"
    (file := tmp_path / "drones.csv").write_text(rows.format("#"))
    with pytest.raises(WeldlineError, match="line 3: '#1' could be a name"):
        load(file)
    file.write_text(rows.format("# "))
    assert [each.name for each in load(file)] == ["b"]
