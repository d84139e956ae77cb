"""Every format, and how a file's is recognised."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

from ..errors import WeldlineError
from ..scene.scene import Scene
from .exchange import Source, Survey, Target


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

    def read(self, source: Source) -> Scene:
        return self._code.read(source)

    def write(self, target: Target) -> bytes:
        return self._code.write(target)

    def survey(self, source: Source) -> Survey:
        return (
            self._code.survey(source) if hasattr(self._code, "survey") else Survey(source.options)
        )

    @property
    def _code(self) -> Any:
        return import_module(f".{self.module}", __package__)


NATIVE = Format("weld", "Weldline scene", (".weld",), "weld")
_FITTED = ("tolerance", "angle_tolerance")
FORMATS = (
    NATIVE,
    Format("glb", "glTF binary", (".glb",), "gltf.glb", write_options=_FITTED),
    Format("gltf", "glTF", (".gltf",), "gltf", write_options=_FITTED),
    Format("csv", "CSV table", (".csv",), "tables.csv", writable=False),
    Format("obj", "OBJ mesh", (".obj",), "meshes", writable=False),
    Format("stl", "STL mesh", (".stl",), "meshes", writable=False),
    Format("ply", "PLY mesh or point cloud", (".ply",), "meshes", writable=False),
    Format("glsl", "GLSL function", (".glsl",), "glsl", False, True, _FITTED, one_object=True),
)


def format_to_read(source: Source) -> Format:
    return _chosen(
        [each for each in FORMATS if each.readable], source.options.format, source.path.suffix
    )


def format_to_write(target: Target) -> Format:
    return _chosen(
        [each for each in FORMATS if each.writable], target.options.format, target.path.suffix
    )


def _chosen(formats: list[Format], name: str | None, suffix: str) -> Format:
    for each in formats:
        if each.name == name.lower() if name else suffix.lower() in each.suffixes:
            return each
    if name:
        raise WeldlineError(f"{name!r} is not one of {', '.join(each.name for each in formats)}")
    suffixes = ", ".join(each.suffixes[0] for each in formats)
    raise WeldlineError(f"its suffix is not one that Weldline knows ({suffixes})")
