"""Every format, and how a file's is recognised."""

from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

from ..errors import WeldlineError
from ..evaluation.scene import Scene
from ..runtime.collector import uncollected
from .exchange import Source, Survey, Target
from .signatures import mesh_format, refuse_known_binary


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
    usual_fps: float | None = None  # what it is written at by default, if not the scene's rate
    keeps_rows: bool = False  # by default, a recording is written at its own times
    has_up_axis: bool = True  # its files or its conventions say which way is up
    binary: bool = False  # it may hold more than text
    holds_meshes: bool = False  # writing it embeds the scene's meshes and textures

    def read(self, source: Source) -> Scene:
        # No encoding has these, and a failed download can be a gigabyte of them.
        if not self.binary and bytes(8) in source.data[:4096]:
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


def _sampled(name: str, title: str, suffix: str, module: str, **more: Any) -> Format:
    usual: dict[str, Any] = {"write_options": ("fps",), "one_object": True, "keeps_rows": True}
    return Format(name, title, (suffix, f".{name}"), module, **usual | more)


def _table(name: str, title: str, *suffixes: str) -> Format:
    sampled = _sampled(name, title, suffixes[0], f"tables.{name}")
    options = ("fps", "derivatives")
    return replace(sampled, suffixes=suffixes, write_options=options, has_up_axis=False)


def _mesh(name: str, title: str, *, binary: bool) -> Format:
    kind = Format(name, title, (f".{name}",), "meshes.assets", writable=False)
    return replace(kind, has_up_axis=False, binary=binary)


def _gltf(name: str, title: str) -> Format:
    kind = Format(name, title, (f".{name}",), f"gltf.{name}", write_options=_GLTF)
    return replace(kind, binary=True, holds_meshes=True)


NATIVE = Format("weld", "Weldline scene", (".weld",), "weld")
_FITTED = ("tolerance", "angle_tolerance")
_GLTF = (*_FITTED, "for_blender")
FORMATS = (
    NATIVE,
    _gltf("glb", "glTF binary"),
    _gltf("gltf", "glTF"),
    _table("csv", "CSV table", ".csv"),
    _table("tsv", "TSV table", ".tsv", ".tab"),
    _sampled("tum", "TUM trajectory", ".txt", "tables.tum"),
    _sampled("kitti", "KITTI poses", ".txt", "tables.kitti", usual_fps=10.0),
    _sampled("euroc", "EuRoC ground truth", ".csv", "tables.euroc"),
    _sampled(
        "nerfstudio", "nerfstudio camera path", ".json", "cameras.nerfstudio", keeps_rows=False
    ),
    Format("colmap", "COLMAP images", (".txt", ".colmap"), "cameras.colmap", writable=False),
    Format(
        "transforms",
        "NeRF transforms",
        (".json", ".transforms"),
        "cameras.transforms",
        writable=False,
    ),
    _mesh("obj", "OBJ mesh", binary=False),
    _mesh("stl", "STL mesh", binary=True),
    _mesh("ply", "PLY mesh or point cloud", binary=True),
    Format(
        "glsl",
        "GLSL function",
        (".glsl",),
        "glsl",
        readable=False,
        write_options=_FITTED,
        one_object=True,
    ),
)


def format_to_read(source: Source) -> Format:
    """The one that is named, else by the file's signature, its suffix or its content."""
    readable = [each for each in FORMATS if each.readable]
    suffix = source.path.suffix.lower()
    refuse_known_binary(source.data)
    proven = mesh_format(source.data)
    if name := source.options.format or proven:
        chosen = _named(readable, name)
        if proven and not chosen.binary:
            raise WeldlineError(f"its format is {proven}, not {chosen.name}")
        return chosen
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
