"""The one rule for writing, which commands, dialogs and scripts all ask before they write.

1. No output replaces an input, or a file that an input links. The exception is a `.weld` file
   written over itself, which keeps a backup.
2. No linked file from outside its input's folder reaches an output, unless it is allowed.

Files are compared by their real paths and by their identity on the disk, never by their spelling.
What was read from where is recorded here, since a scene holds only what was authored.
"""

import shlex
import sys
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..errors import WeldlineError
from ..evaluation.scene import Scene
from ..scene.geometry import Asset
from ..scene.objects import SceneObject
from ..scene.sound import Sound
from ..scene.source_node import SourceNode
from ..storage import Stamp, backup_of, real_folder, real_path, stamp_of
from .catalogue import FORMATS, NATIVE
from .links import linked_files, photographs

Link = Asset | SourceNode
Places = frozenset[Path]  # real paths of folders, each with all below it, or of single files
_MOST_NAMED = 5
_MOTION_SUFFIXES = {suffix for each in FORMATS if each.writable for suffix in each.suffixes}


class OutsideFolderError(WeldlineError):
    """Linked files from outside the input's folder would reach the output."""

    def __init__(self, message: str, files: Iterable[Path] = ()) -> None:
        super().__init__(message)
        self.files = tuple(files)


class Input(NamedTuple):
    """A file that was opened or imported."""

    path: Path  # absolute
    format_name: str
    files_read: frozenset[Path] = frozenset()  # all that reading it opened
    meshes: frozenset[str] = frozenset()  # the files that its meshes and its sound come from
    allowed: Places = frozenset()  # the folders that were allowed when it was read

    @property
    def places(self) -> Places:
        """Where its links may lie: the folder of the real file, and those that were allowed."""
        return self.allowed | {real_folder(self.path)}

    def is_at(self, existing: Path) -> bool:
        """Whether a path leads to this very file."""
        return stamp_of(self.path) == stamp_of(existing)


class Inputs:
    """The files behind one command, one document or one script."""

    def __init__(self) -> None:
        self.files = set[Input]()
        self._allowed = set[Path]()
        self._named_by: dict[str, frozenset[Input]] = {}  # for each mesh file
        # By real path and by stamp. Links are listed on demand, as most outputs replace nothing.
        self._protected: dict[Path | Stamp, Input] = {}
        self._links_unlisted, self._photographs_unlisted = set[Input](), set[Input]()

    def add(self, file: Input) -> None:
        """Protect a file, and let its meshes use what lies in its folder or in those allowed."""
        self.files.add(file)
        self._links_unlisted.add(file)
        self._photographs_unlisted.add(file)
        for mesh in file.meshes:
            self._named_by[mesh] = self._named_by.get(mesh, frozenset()) | {file}

    def allow(self, paths: Iterable[str | Path]) -> None:
        """Let any object use these files, or those in these folders."""
        self._allowed.update(map(real_path, paths))

    def check_overwrite(self, scene: Scene, outputs: Sequence[Path], native: bool = False) -> bool:
        """Refuse outputs that would destroy an input or one of its links.

        With `native`, the output is a `.weld` file. The result says if it then needs a backup.
        """
        if not (existing := [each for each in outputs if stamp_of(each)]):
            return False
        used = {key for file in _with_links(mesh_files(scene)) for key in _keys(file)}
        needs_backup = False
        for output in existing:
            source, subject = self._owner(output), output.name if len(outputs) > 1 else "it"
            if source is None or not source.is_at(output):
                if source or not used.isdisjoint(_keys(output)):
                    user = source.path.name if source else "the scene"
                    raise _taken(f"{subject} is a file that {user} links")
            elif not (native and source.format_name == NATIVE.name):
                raise _taken(f"{subject} is the input {source.path.name}")
            elif backup_of(output) in used:
                raise _taken("its backup would replace a file that the scene links")
            else:
                needs_backup = True
        return needs_backup

    def protects(self, scene: Scene, output: Path) -> bool:
        """Whether `output` is an input or one of its links."""
        with suppress(WeldlineError):
            return self.check_overwrite(scene, [output])
        return True

    def outside_files(self, assets: Iterable[Link], allow: Iterable[str] = ()) -> list[Path]:
        """The files behind these meshes that are neither in their input's folder nor allowed."""
        outside = set[Path]()
        for mesh, places in self._permitted(assets, allow):
            from .assets import read_mesh_file  # Most scenes have no mesh.

            with suppress(WeldlineError):  # Nothing is taken from a mesh that cannot be read.
                outside.update(beyond(read_mesh_file(Path(mesh)).files, places))
        return sorted(outside)

    def check_embedding(self, assets: Iterable[Link], allow: Iterable[str] = ()) -> None:
        """Refuse to embed or draw these meshes if they use outside files."""
        refuse_outside(self.outside_files(assets, allow))

    def check_sound(self, sound: Sound) -> None:
        """Refuse to put a sound into a video if it is an outside file."""
        for file, places in self._permitted([sound.asset], ()):
            refuse_outside(beyond([real_path(file)], places))

    def without_outside_sources(
        self, scene: Scene, allow: Iterable[str], notes: list[str]
    ) -> Scene:
        """The scene without its links to nodes of outside files, which a note then names."""
        sources = {(x.path, self._sources_of(x)): x for obj in scene if (x := obj.source)}
        barred = set[str]()
        for source in sources.values():
            try:
                self.check_embedding([source], allow)
            except OutsideFolderError as error:
                barred.add(source.path)
                notes.append(f"Of {Path(source.path).name} only the motion is kept, as {error}.")
        unlinked = (
            replace(x, source=None) if x.source and x.source.path in barred else x for x in scene
        )
        return scene.with_objects(unlinked) if barred else scene

    def check_linking(self, assets: Iterable[Link], output: Path, allow: Iterable[str]) -> None:
        """Refuse a `.weld` file whose folder holds outside files, as it would then embed them."""
        folder, outside = real_folder(output), set[Path]()
        for mesh, places in self._permitted(assets, allow):
            if beyond([folder], places):
                outside.update(beyond(_with_links([mesh]), places))
        refuse_outside(sorted(each for each in outside if folder in each.parents))

    def _permitted(
        self, assets: Iterable[Link], allow: Iterable[str]
    ) -> Iterator[tuple[str, Places]]:
        """Each mesh file, with the places where it and its own links may lie."""
        allowed = frozenset({*self._allowed, *map(real_path, allow)})
        for mesh, sources in {(each.path, self._sources_of(each)) for each in assets}:
            yield mesh, allowed.union(*(each.places for each in sources))

    def _sources_of(self, asset: Link) -> frozenset[Input]:
        return self._named_by.get(asset.path, frozenset())

    def _owner(self, output: Path) -> Input | None:
        """The input that is this file, or that links it."""
        for source in list(self._links_unlisted):
            linked = linked_files(source.path, source.format_name) | _with_links(source.meshes)
            self._protect(source, {source.path, *source.files_read, *linked})
            self._links_unlisted.discard(source)
        if real_path(output).suffix.lower() not in _MOTION_SUFFIXES:
            for source in list(self._photographs_unlisted):
                self._protect(source, photographs(source.path, source.format_name))
                self._photographs_unlisted.discard(source)
        return next(filter(None, map(self._protected.get, _keys(output))), None)

    def _protect(self, source: Input, files: set[Path]) -> None:
        self._protected.update((key, source) for file in files for key in _keys(file))


class ScriptInputs(Inputs):
    """The files that a script has loaded, for any number of unrelated scenes.

    Each `Asset` keeps the folder of the load that made it, so that loading one file never widens
    what another may use. One that is made in code is its own input.
    """

    def __init__(self) -> None:
        super().__init__()
        self.written = set[Stamp]()  # A script may replace its own outputs, even once loaded.
        self._loaded_by: dict[int, frozenset[Input]] = {}  # by the id of each living asset

    def add_loaded(self, file: Input, scene: Scene) -> None:
        """Like `add`, for the scene that was just read from the file."""
        self.add(file)
        only = frozenset({file})
        for asset in links_of(scene):
            self._named_by[asset.path] = self._loaded_by[id(asset)] = only
            weakref.finalize(asset, self._loaded_by.pop, id(asset), None)

    def _sources_of(self, asset: Link) -> frozenset[Input]:
        # A copy of an asset goes by the last load that named its file.
        known = self._loaded_by.get(id(asset)) or super()._sources_of(asset)
        return known or frozenset({Input(Path(asset.path), "")})

    def _owner(self, output: Path) -> Input | None:
        source = super()._owner(output)
        if source and stamp_of(output) in self.written:
            return source if source.format_name == NATIVE.name and source.is_at(output) else None
        return source


def assets_of(objects: Iterable[SceneObject], shown_only: bool = False) -> list[Asset]:
    """The objects' links to meshes. With `shown_only`, hidden objects are left out."""
    return [each.asset for each in objects if each.asset and not (shown_only and each.hidden)]


def links_of(scene: Scene) -> list[Link]:
    """All of a scene's links: to its meshes, to its source nodes and to its sound."""
    sources = [each.source for each in scene if each.source]
    return [*assets_of(scene), *sources, *([scene.sound.asset] if scene.sound else [])]


def mesh_files(scene: Scene) -> frozenset[str]:
    """The files that the scene takes its meshes and its sound from."""
    return frozenset(each.path for each in links_of(scene))


def beyond(files: Iterable[Path], places: Places) -> list[Path]:
    """Those of these real paths that lie in none of the places."""
    return [each for each in files if places.isdisjoint((each, *each.parents))]


def refuse_outside(files: list[Path]) -> None:
    """Raise `OutsideFolderError` if there are any, naming them and the option that allows them."""
    if files:
        folders = list(dict.fromkeys(each.parent for each in files))[:_MOST_NAMED]
        from subprocess import list2cmdline  # Slow to import, for so rare a need.

        words = [word for each in folders for word in ("--allow", str(each))]
        options = list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
        raise OutsideFolderError(
            f"it would use {listed(files)}, from outside the input's folder."
            f" If that is meant, add {options} (allow= in a script)",
            files,
        )


def listed(files: Sequence[Path], separator: str = ", ", most: int = _MOST_NAMED) -> str:
    """The first few paths, and how many more there are."""
    more = len(files) - most
    return separator.join([*map(str, files[:most]), *[f"and {more:,} more"] * (more > 0)])


def _taken(reason: str) -> WeldlineError:
    return WeldlineError(f"{reason}; choose another name")


def _keys(file: Path) -> list[Path | Stamp]:
    """The real path still matches a file that has changed, and the stamp matches a hard link."""
    return [real_path(file), stamp] if (stamp := stamp_of(file)) else []


def _with_links(meshes: Iterable[str]) -> set[Path]:
    """The real paths of these mesh files, and of those that they name."""
    files = map(Path, meshes)
    return {each for file in files for each in (real_path(file), *linked_files(file))}
