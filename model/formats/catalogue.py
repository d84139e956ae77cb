"""The list of formats, and how one is chosen for a file."""

import re
from collections.abc import Iterator
from functools import partial
from math import radians
from pathlib import Path

from ..errors import WeldlineError
from .exchange import Source, Target
from .format import Format
from .plugins import load_plugins
from .signatures import (
    BAG_SUFFIXES,
    is_bag,
    is_binary_stl,
    is_gpx,
    is_sog,
    is_spz,
    is_usdz,
    is_zip_of_tables,
    refuse_known_binary,
    refuse_known_name,
)

_FITTED = ("tolerance", "angle_tolerance")
_TABLE = ("fps", "times", "derivatives", "extra_columns", "angle_order")
_GLTF = (*_FITTED, "fps", "compact", "for_blender")
_gltf = partial(Format, binary=True, holds_meshes=True, write_options=_GLTF)
_usd = partial(Format, module=".usd.files", binary=True, holds_meshes=True, write_options=("fps",))
_samples = partial(Format, syntax="rows", one_object=True, keeps_rows=True, write_options=("fps",))
_stamped = partial(_samples, write_options=("fps", "times"))
_IMU = ("fps", "times", "gravity", "sensor_offset")
_imu = partial(Format, readable=False, one_object=True, usual_fps=200.0, write_options=_IMU)
_bag = partial(Format, writable=False, binary=True, signature=is_bag)
_table = partial(_samples, last_resort=True, has_up_axis=False, write_options=_TABLE)
_shot = partial(_samples, syntax="json", keeps_rows=False, one_camera=True, for_scans=True)
_json = partial(Format, writable=False, syntax="json")
_mesh = partial(Format, module=".assets", writable=False, has_up_axis=False)
_splats = partial(Format, module=".assets", writable=False, binary=True)
_shader = partial(Format, readable=False, one_object=True, write_options=_FITTED)
_is_glb, _is_ply = re.compile(rb"glTF.\0").match, re.compile(rb"ply\s+(format|comment) ").match
# An opening brace, after any byte order mark and white space, in UTF-8, UTF-16 or UTF-32.
_JSON_OPENING = re.compile(rb"[\xef\xbb\xbf\xff\xfe\0\s]{0,4096}\{")

NATIVE = Format("weld", "Weldline scene", (".weld",), ".weld", syntax="json")
# Formats are asked in this order whether they recognise a file.
FORMATS = (
    NATIVE,
    _gltf("glb", "glTF binary", (".glb",), ".gltf.glb", signature=_is_glb),
    _gltf("gltf", "glTF", (".gltf",), ".gltf.gltf", syntax="json"),
    _usd("usd", "USD", (".usd",)),
    _usd("usda", "USD text", (".usda",), signature=re.compile(rb"#usda \d").match),
    _usd("usdc", "USD binary", (".usdc",), signature=re.compile(rb"PXR-USDC").match),
    _usd("usdz", "USD package", (".usdz",), signature=is_usdz),
    Format("fbx", "FBX", (".fbx",), ".film.fbx", readable=False, write_options=("fps",)),
    Format(
        "chan",
        "Nuke channel file",
        (".chan",),
        ".film.chan",
        one_object=True,
        one_camera=True,
        write_options=("fps", "angle_order"),
        defaults={"angle_order": "yxz"},
    ),
    Format(
        "blender",
        "Blender script, with editable keys",
        (".py",),
        ".film.blender",
        readable=False,
        write_options=(*_FITTED, "fps"),
        defaults={"tolerance": 1e-3, "angle_tolerance": radians(0.1)},
    ),
    _table("csv", "CSV table", (".csv",), ".tables.csv"),
    _table("tsv", "TSV table", (".tsv", ".tab"), ".tables.tsv"),
    _shot(
        "colmap",
        "COLMAP model",
        (".txt", ".colmap"),
        ".cameras.colmap",
        syntax="rows",
        binary=True,
        file_names=("images.txt", "images.bin"),
        as_folder=True,
    ),
    Format(
        "crazyflie",
        "Crazyflie trajectory",
        (".csv", ".crazyflie"),
        ".drones.crazyflie",
        syntax="rows",
        one_object=True,
        write_options=_FITTED,
    ),
    Format(
        "skybrush",
        "Skybrush show",
        (".zip", ".skybrush"),
        ".drones.skybrush",
        binary=True,
        signature=is_zip_of_tables,
        usual_fps=4.0,
        write_options=("fps",),
    ),
    _stamped("tum", "TUM trajectory", (".txt", ".tum"), ".tables.tum"),
    _samples("kitti", "KITTI poses", (".txt", ".kitti"), ".tables.kitti", usual_fps=10.0),
    _stamped("euroc", "EuRoC ground truth", (".csv", ".euroc"), ".tables.euroc"),
    _imu("imu", "IMU readings (EuRoC)", (".csv", ".imu"), ".tables.imu"),
    _bag("rosbag", "ROS bag or MCAP", BAG_SUFFIXES, ".ros.reader"),
    _stamped("gpx", "GPX track", (".gpx",), ".gpx", syntax=None, signature=is_gpx),
    _json("cameras", "A trained scan's cameras", (".json",), ".cameras.camera_lists"),
    _shot(
        "nerfstudio",
        "nerfstudio camera path",
        (".json", ".nerfstudio"),
        ".cameras.nerfstudio",
        write_options=("fps", "dataparser"),
    ),
    _shot(
        "transforms",
        "NeRF transforms",
        (".json", ".transforms"),
        ".cameras.transforms",
        file_names=("transforms.json",),
    ),
    _shot(
        "supersplat",
        "SuperSplat viewer settings",
        (".json", ".supersplat"),
        ".cameras.supersplat",
        file_names=("settings.json",),
    ),
    _mesh("obj", "OBJ mesh", (".obj",)),
    _mesh("stl", "STL mesh", (".stl",), binary=True, signature=is_binary_stl),
    _mesh("ply", "PLY mesh, point cloud or splats", (".ply",), binary=True, signature=_is_ply),
    _splats("splat", "Gaussian splats", (".splat",)),
    _splats("spz", "SPZ splats", (".spz",), signature=is_spz),
    _splats("sog", "SOG splats", (".sog", ".json"), signature=is_sog, syntax="json"),
    _shader("glsl", "GLSL function", (".glsl",), ".glsl"),
)


def all_formats() -> Iterator[Format]:
    """The built-in `FORMATS`, then those of plug-ins, which load only when they are reached."""
    yield from FORMATS
    yield from load_plugins(FORMATS).formats


def format_by_signature(data: bytes) -> Format | None:
    """The built-in format that a file's bytes prove it to be in, if any."""
    return next((each for each in FORMATS if each.signature and each.signature(data)), None)


def format_to_read(source: Source) -> Format:
    """The format that is named; else the one that a file's signature, suffix or content shows."""
    proven, name = format_by_signature(source.data), source.options.format
    suffix = source.path.suffix.lower()
    by_suffix = [each for each in FORMATS if suffix in each.suffixes]
    chosen = _named(name, "readable") if name else proven
    if chosen is None and suffix == ".bin":
        chosen = _by_file_name(source.path)
    if chosen is None:
        chosen = by_suffix[0] if len(by_suffix) == 1 else _recognised(source, bool(by_suffix))
    if not chosen.readable:
        refuse_known_binary(source.data)  # That may know what to do instead.
        raise WeldlineError(f"Weldline writes {chosen.name} files, but does not read them")
    if chosen in FORMATS and chosen is not proven:
        refuse_known_binary(source.data)
    if proven and proven is not chosen and (not chosen.binary or chosen.syntax == "rows"):
        raise WeldlineError(f"its format is {proven.name}, not {chosen.name}")
    return chosen


def _by_file_name(path: Path) -> Format | None:
    return next((each for each in FORMATS if path.name.lower() in each.file_names), None)


def _recognised(source: Source, known_suffix: bool) -> Format:
    """The first format that recognises a file, or the plug-in that has its suffix."""
    refusal, suffix = None, source.path.suffix.lower()
    for each in _candidates(source, known_suffix):
        # Built-in formats share their parsing, so where one fails, only a plug-in can succeed.
        if not each.readable or (refusal and each in FORMATS):
            continue
        try:
            if (suffix in each.suffixes and not known_suffix) or each.recognises(source):
                return each
        except WeldlineError as error:
            refusal = error
    refuse_known_binary(source.data)
    refuse_known_name(source.path.name, source.data)
    names = ", ".join(each.name for each in FORMATS if each.syntax == "json")
    raise _with_plugin_faults(refusal or f"its JSON is in none of the formats {names}")


def _candidates(source: Source, known_suffix: bool) -> Iterator[Format]:
    """Plug-ins come first for a suffix that is new, and otherwise only before plain tables."""
    suffix = source.path.suffix.lower()
    syntax = "json" if suffix == ".json" or _JSON_OPENING.match(source.data) else "rows"
    specific = [each for each in FORMATS if each.syntax == syntax and not each.last_resort]
    if syntax == "json":
        # Asking a format imports it, and the likelier ones spare the rest.
        specific.sort(key=lambda each: suffix not in each.suffixes)
    if known_suffix:
        yield from specific
    yield from load_plugins(FORMATS).formats
    if not known_suffix:
        yield from specific
    yield from (each for each in FORMATS if each.syntax == syntax and each.last_resort)


def format_to_write(target: Target) -> Format:
    """The format that is named, or else the one that the file's suffix stands for."""
    if target.options.format:
        return _named(target.options.format, "writable")
    suffix = target.path.suffix.lower()
    if (named := _by_file_name(target.path)) and suffix in named.suffixes:
        return named
    # A format that has a file name of its own lays no claim to a suffix that others have.
    fitting = [each for each in FORMATS if each.writable and suffix in each.suffixes]
    fitting = [each for each in fitting if not each.file_names] or fitting
    fitting = fitting or [
        each for each in all_formats() if each.writable and suffix in each.suffixes
    ]
    for each in fitting:
        if len(fitting) == 1 or suffix == f".{each.name}":
            return each
    fault = "does not pick a format that Weldline writes"
    if fitting:
        fault = f"could mean {' or '.join(each.name for each in fitting)}"
    writable = (each for each in all_formats() if each.writable)
    suffixes = ", ".join(
        f".{each.name}" if f".{each.name}" in each.suffixes else each.suffixes[0]
        for each in writable
    )
    raise _with_plugin_faults(f"its suffix {fault}; name the format, or use one of {suffixes}")


def _named(name: str, ability: str) -> Format:
    names = []
    for each in all_formats():
        if getattr(each, ability):
            if each.name == name.lower():
                return each
            names.append(each.name)
    raise _with_plugin_faults(f"{name!r} is not one of {', '.join(names)}")


def _with_plugin_faults(cause: WeldlineError | str) -> WeldlineError:
    """An error for a format that was not found, which a broken plug-in may explain."""
    faults = load_plugins(FORMATS).faults
    if isinstance(cause, WeldlineError) and not faults:
        return cause
    return WeldlineError(". ".join([str(cause), *faults]))
