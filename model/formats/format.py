"""The record that describes a file format, whether it is built in or comes from a plug-in."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from importlib import import_module
from typing import Any, Literal

from ..errors import WeldlineError
from ..evaluation.scene import Scene
from ..runtime.garbage import collection_paused
from .exchange import Source, Survey, Target

_SNIFFED = 4096  # bytes


@dataclass(frozen=True)
class Format:
    """A file format, and the module that holds its code.

    The module has `read(source) -> Scene` if the format is readable, and `write(target) -> bytes`
    if it is writable. It may also have `recognises(source) -> bool` and `survey(source) -> Survey`.
    It is imported on first use, so that a command starts quickly.
    """

    name: str  # in lower case, as given to --from and --to
    title: str
    suffixes: tuple[str, ...]  # in lower case; the first is the usual one
    module: str  # a leading dot stands for this package
    _: KW_ONLY
    readable: bool = True
    writable: bool = True
    binary: bool = False  # it may hold more than text
    # Of the built-in formats, only those of a file's syntax are asked whether they recognise it.
    syntax: Literal["json", "rows"] | None = None
    # A test of a file's bytes that proves it to be in this format, whatever its suffix.
    signature: Callable[[bytes], object] | None = None
    last_resort: bool = False  # it accepts so much that all other formats are asked first
    write_options: tuple[str, ...] = ()  # the fields of `WriteOptions` that apply
    # Those of them that have other defaults here than in `WriteOptions`.
    defaults: Mapping[str, Any] = field(default_factory=dict, compare=False)
    one_object: bool = False  # it holds a single object's motion
    one_camera: bool = False  # that object is a camera, so by default it follows the cuts
    usual_fps: float | None = None  # what it is written at by default, if not the scene's rate
    keeps_rows: bool = False  # by default, a recording is written at its own times
    has_up_axis: bool = True  # its files or its conventions say which way is up
    for_scans: bool = False  # it is written in the coordinates of the scene's scan, if there is one
    # Whole names that its programs look for, in lower case. The first is the one to write.
    file_names: tuple[str, ...] = ()
    as_folder: bool = False  # it has several files, so a folder may be named in place of the first
    holds_meshes: bool = False  # writing it embeds the scene's meshes and textures

    @property
    def holds_only_samples(self) -> bool:
        """Whether it is written as a pose for each frame, and not as curves within a tolerance."""
        return "fps" in self.write_options and "tolerance" not in self.write_options

    def read(self, source: Source) -> Scene:
        """The scene in a file of this format."""
        # No text has eight zeros in a row, and a failed download can be a gigabyte of them.
        if not self.binary and bytes(8) in source.data[:_SNIFFED]:
            raise WeldlineError("it is not text, but has zeros or binary data")
        return self._call("read", source, Scene)

    def write(self, target: Target) -> bytes:
        """The bytes of a file of this format."""
        return self._call("write", target, bytes)

    def survey(self, source: Source) -> Survey:
        """How a file would be read, for a person to check first."""
        return self._call("survey", source, Survey, default=Survey(source.options))

    def recognises(self, source: Source) -> bool:
        """Whether a file's content looks like this format, where its suffix leaves that open."""
        return bool(self._call("recognises", source, object, default=False))

    def _call(self, function: str, argument: object, _result: type, default: Any = None) -> Any:
        """Run one of the module's functions. With a default, the module need not have it."""
        code = import_module(self.module, __package__)
        if default is not None and not hasattr(code, function):
            return default
        with collection_paused():
            return getattr(code, function)(argument)
