"""The files that a file names, including those that Weldline has no use for, such as normal maps.

The lists are generous: they hold every path that a name could stand for, if a file is there.
"""

import mmap
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import msgspec

from .. import storage
from ..errors import WeldlineError
from .json_text import parsed
from .text import as_utf8, decoded

Lister = Callable[[Path], Iterator[Path]]
_COLMAP_PARTS = ("cameras", "images", "points3D", "rigs", "frames")
_SELF_CONTAINED = (".splat", ".spz", ".sog")
_GLB_JSON_START = 20
_LONGEST_PLY_HEADER = 2**16
# Bounds the search for a name with spaces on a line of an OBJ or MTL file.
_MOST_WORDS = 24


def linked_files(file: Path, format_name: str = "") -> set[Path]:
    """The real paths of the existing files that `file` names. With no format it is a mesh."""
    return _listed(file, _LINK_LISTERS.get(format_name or "obj"))


def photographs(file: Path, format_name: str) -> set[Path]:
    """The same for a camera reconstruction's images. There are many, so they are listed apart."""
    return _listed(file, _PHOTOGRAPH_LISTERS.get(format_name))


def _listed(file: Path, lister: Lister | None) -> set[Path]:
    found = set[Path]()
    # Through a symbolic link, programs differ on which folder the names start from.
    for spelling in {storage.real_path(file.parent) / file.name, storage.real_path(file)}:
        with suppress(WeldlineError, OSError, ValueError):  # A damaged file names nothing more.
            if lister and spelling.is_file():
                found.update(map(storage.real_path, lister(spelling)))
    return found


def _existing(folder: Path, names: Iterable[str]) -> Iterator[Path]:
    slashed = {name.replace("\\", "/") for name in names}
    # Windows would log in to the server that `//server/share` names, just to look for a file.
    paths = (folder / name for name in slashed if not name.startswith("//"))
    return filter(os.path.isfile, paths)


def _mesh_links(file: Path) -> Iterator[Path]:
    """The file is mapped into memory, so that the bulk of a large mesh is never read."""
    with (
        file.open("rb") as stream,
        mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        if data[:4] == b"glTF":
            end = _GLB_JSON_START + int.from_bytes(data[12:16], "little")
            yield from _gltf_links(file, data[_GLB_JSON_START:end].rstrip(b"\0"))
        elif data[:5] in (b"#usda", b"PXR-U") or file.suffix.lower() == ".usdz":
            from .usd.files import linked_files as usd_links

            yield from usd_links(file)
        elif file.suffix.lower() == ".json" and data.find(b'"quats"') >= 0:
            yield from _sog_links(file, data[:])
        elif file.suffix.lower() in _SELF_CONTAINED:
            return
        elif file.suffix.lower() == ".gltf" or data[:256].lstrip().startswith(b"{"):
            yield from _gltf_links(file, data[:])
        elif data[:3] == b"ply":
            lines = re.findall(rb"(?i)comment texturefile .+", data[:_LONGEST_PLY_HEADER])
            yield from _existing(file.parent, _names_on(b"\n".join(lines)))
        else:
            # Text in UTF-16 has zeros, and a backslash continues a line on the next.
            text = as_utf8(data[:]) if b"\0" in data[:4] else data
            found = re.findall(rb"mtllib[ \t](?:[^\r\n]*\\ *\r?\n)*[^\r\n]+", text)
            lines = [re.sub(rb"\\ *\r?\n", b" ", each) for each in found]
            for library in _existing(file.parent, _names_on(b"\n".join(lines))):
                yield library
                names = list(_names_on(storage.read_bytes(library)))
                for folder in {file.parent, library.parent, storage.real_path(library).parent}:
                    yield from _existing(folder, names)


def _names_on(lines: bytes) -> Iterator[str]:
    """Each run of words after a line's keyword, as a name may hold spaces and follow options."""
    texts = {os.fsdecode(lines)}
    with suppress(WeldlineError):
        texts.add(decoded(lines))
    for line in {line for text in texts for line in re.split("[\r\n]", text)}:
        words = list(re.finditer(r"\S+", line))[1:][-_MOST_WORDS:]
        for index, first in enumerate(words):
            yield from (line[first.start() : last.end()].strip('"') for last in words[index:])


def _gltf_links(file: Path, text: bytes) -> Iterator[Path]:
    # Its other fields take long to parse in a model of thousands of parts.
    fields = parsed(as_utf8(text), dict[str, msgspec.Raw])
    root = {
        name: parsed(bytes(fields[name]), Any) for name in fields.keys() & {"buffers", "images"}
    }
    uris = _strings([*_records(root, "buffers"), *_records(root, "images")], "uri")
    names = [uri for uri in uris if not uri.startswith("data:")]
    return _existing(file.parent, [*names, *map(unquote, names)])


def _sog_links(file: Path, text: bytes) -> Iterator[Path]:
    groups = (each for each in parsed(as_utf8(text), dict[str, Any]).values() if type(each) is dict)
    lists = (each["files"] for each in groups if isinstance(each.get("files"), list))
    return _existing(file.parent, [str(name) for names in lists for name in names])


def _transforms_images(file: Path) -> Iterator[Path]:
    """Images, masks, depths and the point cloud. Synthetic scenes leave out the `.png`."""
    root = parsed(as_utf8(storage.read_bytes(file)), dict[str, Any])
    names = _strings([root, *_records(root, "frames")], "_path")
    return _existing(file.parent, [*names, *(f"{name}.png" for name in names)])


def _records(root: dict[str, Any], field: str) -> list[dict[str, Any]]:
    entries = root[field] if isinstance(root.get(field), list) else []
    return [each for each in entries if isinstance(each, dict)]


def _strings(records: list[dict[str, Any]], key_ending: str) -> list[str]:
    fields = (field for record in records for field in record.items())
    return [value for key, value in fields if key.endswith(key_ending) and isinstance(value, str)]


def _colmap_links(file: Path) -> Iterator[Path]:
    parts = [f"{part}{suffix}" for part in _COLMAP_PARTS for suffix in (".txt", ".bin")]
    return _existing(file.parent, parts)


def _colmap_images(file: Path) -> Iterator[Path]:
    """A model does not say where its images are, but usually lies in `PROJECT/sparse/0`."""
    if file.suffix.lower() == ".bin":
        from .cameras.colmap_binary import images

        names = [each.name for each in images(storage.read_bytes(file))]
    else:
        rows = (line.split(maxsplit=9) for line in decoded(storage.read_bytes(file)).splitlines())
        # The rest of a line of points passes for a name too, unless it is too long for a path.
        names = [row[9].strip() for row in rows if len(row) == 10 and len(row[9]) < 4096]
    for project in file.parents[:3]:
        for folder in (project, *project.glob("images*/")):
            yield from _existing(folder, names)


def _kitti_links(file: Path) -> Iterator[Path]:
    return _existing(file.parent, ["times.txt", f"../sequences/{file.stem}/times.txt"])


_LINK_LISTERS: dict[str, Lister] = {
    **dict.fromkeys(
        ("gltf", "glb", "obj", "ply", "sog", "usd", "usda", "usdc", "usdz"), _mesh_links
    ),
    "colmap": _colmap_links,
    "kitti": _kitti_links,
}
_PHOTOGRAPH_LISTERS: dict[str, Lister] = {
    "transforms": _transforms_images,
    "colmap": _colmap_images,
}
