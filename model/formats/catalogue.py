"""Every format, and how a file's is recognised."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

from ..errors import WeldlineError
from ..runtime.collector import uncollected
from ..scene.scene import Scene
from .exchange import Source, Survey, Target

_BINARY = ("glb", "gltf", "stl", "ply")


@dataclass(frozen=True)
class Format:
    """Its module has `read(source)` and `write(target)`, and may have `survey(source)`.

    Modules load on first use, so that a command starts quickly.
    """

    name: str
    title: str
    suffixes: tuple[str, ...]  # the first is the usual one
    module: str
    readable: bool = True
    writable: bool = True
    write_options: tuple[str, ...] = ()  # the fields of `WriteOptions` that apply
    one_object: bool = False  # it holds a single object's motion

    @property
    def has_up_axis(self) -> bool:
        return self.name not in ("csv", "tsv", "obj", "stl", "ply")

    def read(self, source: Source) -> Scene:
        # No encoding has these, and a failed download can be a gigabyte of them.
        if self.name not in _BINARY and bytes(8) in source.data[:4096]:
            raise WeldlineError("it is not text, but has zeros or binary data")
        with uncollected():
            return self._code.read(source)

    def write(self, target: Target) -> bytes:
        with uncollected():
            return self._code.write(target)

    def survey(self, source: Source) -> Survey:
        return (
            self._code.survey(source) if hasattr(self._code, "survey") else Survey(source.options)
        )

    @property
    def _code(self) -> Any:
        return import_module(f".{self.module}", __package__)


def _sampled(name: str, title: str, suffix: str, module: str) -> Format:
    return Format(name, title, (suffix, f".{name}"), module, True, True, ("fps",), one_object=True)


NATIVE = Format("weld", "Weldline scene", (".weld",), "weld")
_FITTED = ("tolerance", "angle_tolerance")
_GLTF = (*_FITTED, "for_blender")
_TABLE = ("fps", "derivatives")
FORMATS = (
    NATIVE,
    Format("glb", "glTF binary", (".glb",), "gltf.glb", write_options=_GLTF),
    Format("gltf", "glTF", (".gltf",), "gltf.gltf", write_options=_GLTF),
    Format("csv", "CSV table", (".csv",), "tables.csv", True, True, _TABLE, one_object=True),
    Format("tsv", "TSV table", (".tsv", ".tab"), "tables.tsv", True, True, _TABLE, one_object=True),
    _sampled("tum", "TUM trajectory", ".txt", "tables.tum"),
    _sampled("kitti", "KITTI poses", ".txt", "tables.kitti"),
    _sampled("euroc", "EuRoC ground truth", ".csv", "tables.euroc"),
    _sampled("nerfstudio", "nerfstudio camera path", ".json", "cameras.nerfstudio"),
    Format("colmap", "COLMAP images", (".txt", ".colmap"), "cameras.colmap", writable=False),
    Format(
        "transforms",
        "NeRF transforms",
        (".json", ".transforms"),
        "cameras.transforms",
        writable=False,
    ),
    Format("obj", "OBJ mesh", (".obj",), "meshes.assets", writable=False),
    Format("stl", "STL mesh", (".stl",), "meshes.assets", writable=False),
    Format("ply", "PLY mesh or point cloud", (".ply",), "meshes.assets", writable=False),
    Format("glsl", "GLSL function", (".glsl",), "glsl", False, True, _FITTED, one_object=True),
)


def format_to_read(source: Source) -> Format:
    """The one that is named, else the only one with that suffix, else by the file's content."""
    readable = [each for each in FORMATS if each.readable]
    suffix = source.path.suffix.lower()
    if name := source.options.format:
        return _named(readable, name)
    if len(fitting := [each for each in FORMATS if suffix in each.suffixes]) == 1:
        if not fitting[0].readable:
            raise WeldlineError(f"Weldline writes {fitting[0].name} files, but does not read them")
        return fitting[0]
    from .recognition import recognised

    return _named(readable, recognised(source))


def format_to_write(target: Target) -> Format:
    writable = [each for each in FORMATS if each.writable]
    suffix = target.path.suffix.lower()
    if name := target.options.format:
        return _named(writable, name)
    fitting = [each for each in writable if suffix in each.suffixes]
    for each in fitting:
        if len(fitting) == 1 or suffix == f".{each.name}":
            return each
    suffixes = ", ".join(f".{each.name}" for each in writable)
    fault = "does not pick a format that Weldline writes"
    if fitting:
        fault = f"could mean {' or '.join(each.name for each in fitting)}"
    raise WeldlineError(f"its suffix {fault}; name the format, or use one of {suffixes}")


def _named(formats: list[Format], name: str) -> Format:
    for each in formats:
        if each.name == name.lower():
            return each
    raise WeldlineError(f"{name!r} is not one of {', '.join(each.name for each in formats)}")
