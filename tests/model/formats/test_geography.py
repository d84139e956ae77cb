import numpy as np
import pytest

from weldline.model import GeoOrigin, Scene, WeldlineError, edits, load, quaternion, save


def test_a_gpx_track_is_metres_from_its_first_point(robotics, file_of):
    scene = load(file_of(robotics.GPX, "a.gpx"))
    path = scene["Walk"].position
    assert path.times.tolist() == [0, 2, 4.5]
    # A degree is 110,574 m of latitude at the equator, and 111,319 m of longitude.
    wanted = [(0, 0, 0), (0, 11.0574, 2), (11.1319, 11.0574, 4)]
    assert path.values == pytest.approx(np.array(wanted), abs=1e-4)
    assert (scene.geo_origin, scene.time_origin, scene.up) == (GeoOrigin(0, 0), 1714557600, "+z")


@pytest.mark.parametrize(
    "header", ["t,lat,lon,alt", "Time (s),GPS Latitude (deg),Longitude,Height (m)", "t,lat,lng,z"]
)
def test_a_table_of_places(header, file_of):
    scene = load(file_of(f"{header}\n0,0,0,10\n1,0.0001,0,12\n"))
    assert scene.lead.position.values[1] == pytest.approx((0, 11.0574, 2), abs=1e-4)
    assert (scene.geo_origin, scene.up) == (GeoOrigin(0, 0, 10), "+z")


def test_feet_attitudes_and_rows_with_no_fix(robotics, file_of):
    scene = load(file_of(robotics.PLACES + "2,0,0,0,0\n"))
    positions, rotations = scene.pose(scene.lead.name, [0, 1])
    assert (scene.duration, positions[1, 2]) == pytest.approx((1, 3.048), abs=1e-4)
    noses = quaternion.rotate(rotations, (1, 0, 0))
    assert noses == pytest.approx(np.array([(0, 1, 0), (1, 0, 0)]))  # north, and then east


def test_a_header_is_found_above_an_empty_column(file_of):
    with pytest.raises(WeldlineError, match="line 2, column 'alt'"):
        load(file_of("time,lat,lon,alt\n0,47.1,8.2,\n1,47.2,8.2,\n"))


def test_local_columns_are_preferred(file_of):
    scene = load(file_of("t,lat,lon,x,y,z\n0,47,8,1,2,3\n1,47,8,2,2,3\n"))
    assert (scene.geo_origin, scene.lead.position.values[0].tolist()) == (None, [1, 2, 3])


@pytest.mark.parametrize("up", ["+z", "+y", "-z"])
def test_the_origin_is_remembered_through_imports_and_files(up, file_of, tmp_path):
    first = load(file_of("t,lat,lon,alt\n0,-33,179.9,5\n1,-33.1,179.9,6\n", "first.csv"))
    second = load(
        file_of("0,-34,-179.5,50\n1,-34.2,-179,70\n", "B.csv"), columns=("t", "lat", "lon", "z")
    )
    save(edits.add_scene(edits.add_scene(Scene(up=up), first), second), tmp_path / "both.weld")
    both = load(tmp_path / "both.weld")
    assert both.geo_origin == GeoOrigin(-33, 179.9, 5)
    save(both, tmp_path / "out.gpx", names=["B"], fps=1)
    back = load(tmp_path / "out.gpx")
    places = back.geo_origin.to_geodetic(back.lead.position.values)
    assert places[:, :2] == pytest.approx(np.array([(-34, -179.5), (-34.2, -179)]), abs=1e-8)
    assert places[:, 2] == pytest.approx([50, 70], abs=1e-3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<gpx><trk>", "not valid XML"),
        ("<gpx></gpx>", "no track"),
        ('<gpx><wpt lat="1"/></gpx>', "point 1 has no 'lon'"),
        ('<gpx><wpt lat="91" lon="0"/></gpx>', "within ±90"),
        ('<gpx><wpt lat="1" lon="0"><time>noon</time></wpt></gpx>', "point 1.*noon"),
    ],
)
def test_a_bad_gpx_file_is_refused(text, cause, file_of):
    with pytest.raises(WeldlineError, match=cause):
        load(file_of(text, "a.gpx"))


def test_real_tracks(samples):
    counts = {"around-visnjan-with-car": 104, "cerknicko-jezero": 296, "route": 55}
    for name, count in counts.items():
        assert sum(len(each.position) for each in load(samples / f"geo/{name}.gpx")) == count
