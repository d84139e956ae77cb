"""Reading Gaussian splats in each of their formats."""

import gzip
import shutil
import struct

import numpy as np
import pytest

from weldline.model import Asset, WeldlineError, load, quaternion, save
from weldline.model.formats import ReadOptions, read
from weldline.model.formats.assets import load_geometry


def splats_in(path):
    (scan,) = load(path)
    assert scan.kind == "splats"
    return load_geometry(scan.asset).splats


def test_a_ply_file_gives_its_own_numbers(write_splats):
    higher = np.arange(18).reshape(2, 3, 3) / 16
    given = {"opacities": np.array([0.25, 0.5]), "rotations": (0, 0, 3, 4), "higher": higher}
    file = write_splats([(1, 2, 3), (4, 5, 6)], (0.1, 0.2, 0.3), (1, 0.5, 0), **given)
    splats = splats_in(file)
    assert splats.centres.tolist() == [[1, 2, 3], [4, 5, 6]]
    assert np.allclose(splats.scales, (0.1, 0.2, 0.3))
    assert np.allclose(splats.rotations, (0, 0, 0.6, 0.8))
    assert np.allclose(splats.opacities, (0.25, 0.5))
    assert np.array_equal(splats.harmonics[:, :, 1:], higher)
    assert splats.colours[0].tolist() == [255, 128, 0, 255]
    assert load(file).up == "-y"


def test_nerfstudio_says_that_z_is_up(write_splats):
    assert load(write_splats([(0, 0, 0)], comment="comment Vertical Axis: z\n")).up == "+z"


def test_splats_that_are_not_finite_are_left_out_with_a_note(write_splats):
    centres, turns = [(0, 0, 0), (np.nan, 0, 0), (2, 0, 0)], [(1, 0, 0, 0)] * 2 + [(0, 0, 0, 0)]
    file = write_splats(centres, rotations=turns)
    assert "Left out 2 splats" in read(file, ReadOptions()).notes[0]
    assert len(splats_in(file)) == 1


@pytest.mark.parametrize("name", ["playbot_lod6.compressed.ply", "playbot_lod6"])
def test_packed_files_agree_with_the_plain_one(samples, name):
    plain, packed = (splats_in(samples / "splats" / each) for each in ("playbot_lod6.ply", name))
    distances = np.linalg.norm(plain.centres[:, None] - packed.centres, axis=2)
    rows = distances.argmin(axis=1)
    assert distances.min(axis=1).max() < 2e-3
    assert np.allclose(plain.scales, packed.scales[rows], rtol=0.01)
    assert np.allclose(plain.opacities, packed.opacities[rows], atol=0.005)
    assert np.allclose(plain.harmonics, packed.harmonics[rows], atol=0.02)
    assert quaternion.angle_between(plain.rotations, packed.rotations[rows]).max() < 0.01


def test_all_versions_of_spz_agree(samples):
    old, *newer = (splats_in(samples / "splats" / f"minimal-v{each}.spz") for each in (2, 3, 4))
    for each in newer:
        assert np.allclose(np.abs(each.centres), np.abs(old.centres))  # Their writers' axes differ.
        assert np.allclose(each.scales, old.scales)
        assert quaternion.angle_between(each.rotations, old.rotations).max() < 0.03


def test_a_splat_file_has_linear_scales_and_bytes(file_of):
    record = struct.pack("<6f8B", 1, 2, 3, 0.5, 0.25, 2, 255, 0, 51, 102, 128, 128, 255, 128)
    splats = splats_in(file_of(record, "a.splat"))
    assert (splats.centres.tolist(), splats.scales.tolist()) == ([[1, 2, 3]], [[0.5, 0.25, 2]])
    assert np.allclose(splats.rotations, (0, 0, 1, 0), atol=0.005)
    assert np.allclose(splats.opacities, 0.4)
    assert splats.colours[0].tolist() == [255, 0, 51, 255]


def spz(count, version=3):
    return gzip.compress(struct.pack("<4sIIBBBB", b"NGSP", version, count, 0, 12, 0, 0) + bytes(50))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.spz", spz(10_000_001), "10,000,001 splats are more than the limit"),
        ("a.spz", spz(9_000_000), "cut short"),
        ("a.spz", spz(0), "no splats"),
        ("a.spz", spz(1, version=9), "SPZ version 9"),
        ("a.splat", bytes(33), "not a multiple of 32"),
        ("a.splat", b"t,x,y,z\n0,0,0,0\n" * 4, "no rotations"),
        ("meta.json", b'{"means": {}, "quats": {}}', "SOG version 1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_by_its_cause(file_of, name, content, cause):
    with pytest.raises(WeldlineError, match=cause):
        load(file_of(content, name))


def test_a_folder_of_sog_is_linked_and_never_overwritten(samples, tmp_path):
    folder = shutil.copytree(samples / "splats" / "playbot_lod6", tmp_path / "scan")
    save(scene := load(folder), tmp_path / "scene.weld")
    assert load(tmp_path / "scene.weld").objects[0].asset == Asset(str(folder / "meta.json"))
    for name in ("meta.json", "quats.webp"):
        with pytest.raises(WeldlineError, match="choose another name"):
            save(scene, folder / name, "csv")
