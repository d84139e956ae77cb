"""Formats that other packages add, through the entry point group `weldline.formats`."""

from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any

from ..errors import WeldlineError
from .exchange import Source
from .format import Format

GROUP = "weldline.formats"


class PluginFormat(Format):
    """A format whose faults are reported as its plug-in's, and never as a crash."""

    def recognises(self, source: Source) -> bool:
        """A plug-in that fails on a file must not keep other formats from reading it."""
        try:
            signed = self.signature and self.signature(source.data)
            return bool(signed) or super().recognises(source)
        except Exception as error:
            _warn(f"The plug-in for {self.name} could not look at the file: {error}")
            return False

    def _call(self, function: str, argument: object, result: type, default: Any = None) -> Any:
        try:
            value = super()._call(function, argument, result, default)
            if not isinstance(value, result):
                raise TypeError(f"{function} gave {type(value).__name__}, not {result.__name__}")
        except (WeldlineError, MemoryError):
            raise
        except Exception as error:
            raise WeldlineError(f"the plug-in for {self.name} failed: {_cause(error)}") from error
        return value


@dataclass
class Plugins:
    """The formats of the installed plug-ins, and a sentence for each that could not be loaded."""

    formats: list[Format] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


@cache
def load_plugins(built_in: tuple[Format, ...]) -> Plugins:
    """Load each plug-in once. One that is broken or has a taken name is logged and left out."""
    from importlib.metadata import entry_points  # It takes a tenth of a command's start.

    plugins = Plugins()
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
        try:
            added = _checked(entry.load())
            if any(each.name == added.name for each in (*built_in, *plugins.formats)):
                raise ValueError(f"there is a format {added.name!r} already")
            plugins.formats.append(added)
        except (Exception, SystemExit) as error:
            fault = f"The plug-in {entry.name} ({entry.value}) could not be loaded: {_cause(error)}"
            plugins.faults.append(fault)
            _warn(fault)
    return plugins


def _warn(message: str) -> None:
    import logging  # It is slow to import, and few commands have anything to log.

    logging.getLogger("weldline").warning("%s", message)


def _checked(loaded: object) -> PluginFormat:
    if not isinstance(loaded, Format):
        raise TypeError(f"it must be a Format, not {type(loaded).__name__}")
    suffixes = tuple(each.lower() for each in loaded.suffixes)
    if not suffixes or not all(each.startswith(".") for each in suffixes):
        raise ValueError('its suffixes must be a tuple such as (".abc",)')
    values = {each.name: getattr(loaded, each.name) for each in fields(Format)}
    return replace(PluginFormat(**values), name=loaded.name.lower(), suffixes=suffixes)


def _cause(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
