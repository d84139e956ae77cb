from pathlib import Path

import numpy as np
import pytest

from weldline.model import load, save

STAMPS = ["1403636579.763555584", "1403636580.000000001", "1403636580.5"]
NANOSECONDS = [each.replace(".", "").ljust(19, "0") for each in STAMPS]


@pytest.fixture(autouse=True)
def truth(weldline):
    Path("truth.tum").write_text("1403636579 0 0 0 0 0 0 1\n1403636581 2 0 0 0 0 0 1\n")


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(STAMPS),
        "# rgb\n" + "".join(f"{each} rgb/{each}.png\n" for each in [*STAMPS[::-1], "1403636590"]),
        "#timestamp [ns],filename\n" + "".join(f"{each},{each}.png\n" for each in NANOSECONDS),
        "\n".join(NANOSECONDS),
    ],
)
def test_rows_come_at_the_stamps_of_another_file(weldline, text):
    Path("times.txt").write_text(text)
    status, out, _ = weldline("sample truth.tum --times times.txt")
    rows = [line.split(",") for line in out.split()[1:]]
    assert (status, [row[0] for row in rows]) == (0, STAMPS)
    assert [float(row[1]) for row in rows] == pytest.approx(
        [0.763555584, 1.000000001, 1.5], abs=1e-12
    )
    for name in ("euroc", "imu"):
        assert weldline(f"convert truth.tum out.{name} --times times.txt")[0] == 0
        lines = Path(f"out.{name}").read_text().splitlines()[1:]
        assert [line.split(",")[0] for line in lines] == NANOSECONDS


def test_times_of_the_scene_and_arrays(weldline):
    Path("times.txt").write_text("0.000000e+00\n1.037000e-01\n")
    assert "\n0.1037,0.1037," in weldline("sample truth.tum --times times.txt")[1]
    save(load("truth.tum"), "out.csv", times=np.array([0.5, 1.25]))
    assert load("out.csv").lead.position.values[:, 0].tolist() == [0.5, 1.25]


def test_refusals(weldline):
    Path("far.csv").write_text("1500000000\n1500000001\n")
    status, _, err = weldline("sample truth.tum --times far.csv")
    assert status == 2 and "all lie outside the scene" in err
    Path("near.csv").write_text("0\n1\n")
    status, _, err = weldline("convert truth.tum near.csv --times near.csv")
    assert (status, Path("near.csv").read_text()) == (2, "0\n1\n") and "is the input" in err
