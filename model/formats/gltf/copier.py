"""Copies records from one glTF file into another, with all that they refer to."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

from ...errors import WeldlineError, within
from ..meshes.textures import checked_picture
from .builder import INDICES, VERTICES, Builder, Json
from .file import MESHOPT, GltfFile
from .schema import entry

# The list that each property holds an index of, in glTF itself and by custom in its extensions.
_REFERENCES = {
    **dict.fromkeys(("accessor", "input", "output", "inverseBindMatrices"), "accessors"),
    **{each: f"{each}s" for each in ("bufferView", "material", "node", "sampler", "texture")},
    **dict.fromkeys(("image", "source"), "images"),
    "mesh": "meshes",
}
# The same for lists within the file's top-level extensions.
_EXTENSION_REFERENCES = {"light": "lights", "packet": "packets", "variants": "variants"}
# The extensions that start so refer to other records only in the ways above.
_KNOWN = (
    *("KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_punctual", "KHR_xmp"),
    *("KHR_draco", "KHR_mesh_quantization", "EXT_mesh_gpu_instancing", "KHR_node_"),
    *("KHR_animation_pointer", *MESHOPT),
)
_SURFACES = ("images", "samplers", "textures", "materials", "meshes")


class Copier:
    """Copies each record once, when it is first asked for, and renumbers its references."""

    def __init__(self, file: GltfFile, builder: Builder, notes: list[str]) -> None:
        self.file, self.json = file, file.plain_json
        self.places: dict[tuple[str, int], int] = {}  # by a list's name and an index in the source
        self._builder, self._notes = builder, notes
        self._offsets: dict[str, int] = {}  # of its entries in the lists of top-level extensions
        self._picture = cache(self._checked_picture)
        self.unknown = [x for x in file.root.extensions_used if not x.startswith(_KNOWN)]
        self.keeps_numbers = False  # see source_numbers.py

    def copy_in_order(self) -> None:
        """Copy all materials and meshes, which keep their numbers if nothing came before them.

        An unknown extension may refer to anything by its number, so then all the data is kept too.
        """
        self.keeps_numbers = bool(self.unknown)
        for index in range(len(self.file.root.buffer_views) if self.unknown else 0):
            self.place("bufferViews", index)
        kinds = ("accessors", *_SURFACES) if self.unknown else _SURFACES
        self._copy((kind, x) for kind in kinds for x in range(len(self.json.get(kind, ()))))
        for name in self.file.root.extensions_used:
            self._declare(name)

    def note_new_numbers(self, records: str = "records") -> None:
        """Warn that unknown extensions may refer to the wrong records."""
        self._notes.append(
            f"The {records} of {self.file.path.name} have new numbers, which the extensions"
            f" {', '.join(each[:60] for each in self.unknown[:20])} may not follow."
        )

    def copy_top_level(self) -> None:
        """Copy the copyright, the extras and the top-level extensions, after any other file's."""
        asset, root = self._builder.asset, self._builder.root
        for name, value in self.copied(self.json["asset"]).items():
            if asset.setdefault(name, value) != value and name == "copyright":
                asset[name] = f"{asset[name]}; {value}"
        for name, extension in self.copied({"extensions": self._extensions})["extensions"].items():
            merged = root.setdefault("extensions", {}).setdefault(name, extension)
            if merged is not extension and isinstance(extension, dict) and isinstance(merged, dict):
                for key, value in extension.items():
                    if isinstance(value, list) and isinstance(merged.setdefault(key, []), list):
                        self._offsets[key] = len(merged[key])
                        merged[key] += value
        if "extras" in self.json:
            own, earlier = self.json["extras"], root.setdefault("extras", self.json["extras"])
            if isinstance(own, dict) and isinstance(earlier, dict):
                root["extras"] = own | earlier

    def place(self, kind: str, index: int) -> int | None:
        """Where a record is in the new file. None stands for one that cannot be copied."""
        if kind == "bufferViews" and (kind, index) not in self.places:
            view = self.places[kind, index] = self._builder.view(bytes(self.file.view(index)))
            own = without(self.json[kind][index], "buffer", "byteOffset", "byteLength")
            self._builder.lists[kind][view] |= self.copied(own)
        elif kind != "nodes":
            self._copy([(kind, index)])
        return self.places.get((kind, index))

    def pointer(self, pointer: str) -> str | None:
        """A JSON pointer to the same property in the new file, if it is there."""
        steps = pointer.split("/")
        if len(steps) > 4 and steps[1] == "extensions" and steps[4].isdecimal():
            steps[4] = str(int(steps[4][:9]) + self._offsets.get(steps[3], 0))
        elif len(steps) > 2 and steps[2].isdecimal() and self._has(steps[1], int(steps[2][:9])):
            if (place := self.place(steps[1], int(steps[2][:9]))) is None:
                return None
            steps[2] = str(place)
        return "/".join(steps)

    def copied(self, value: Any) -> Any:
        """A copy of some JSON. A reference to a picture that cannot be copied is left out."""
        if isinstance(value, list):
            return [self.copied(each) for each in value]
        if not isinstance(value, dict):
            return value
        copy = {key: self._property(key, each) for key, each in value.items()}
        return {key: each for key, each in copy.items() if each is not None or value[key] is None}

    @property
    def _extensions(self) -> Json:
        found = self.json.get("extensions")
        return found if isinstance(found, dict) else {}

    def _property(self, key: str, value: Any) -> Any:
        if key == "extras" or (key == "node" and self.keeps_numbers):
            return value
        if key == "extensions" and isinstance(value, dict):
            return self._copied_extensions(value) or (None if value else {})
        if offset := self._offsets.get(_EXTENSION_REFERENCES.get(key, "")):
            return np.add(value, offset).tolist() if np.asarray(value).dtype.kind in "if" else value
        if self._has(kind := _REFERENCES.get(key, ""), value):
            return self.place(kind, int(value))
        index: Any = value.get("index") if isinstance(value, dict) else None
        if key.endswith("Texture") and self._has("textures", index):
            place = self.place("textures", int(index))
            return None if place is None else self.copied(value) | {"index": place}
        if key == "primitives" and isinstance(value, list) and all(map(_is_primitive, value)):
            return [self._primitive(each) for each in value]
        return self.copied(value)

    def _copied_extensions(self, extensions: Json) -> Json:
        copies = {}
        for name, record in extensions.items():
            copy = self.copied(record)
            if name == "EXT_mesh_gpu_instancing" and _is_primitive(record):
                copy["attributes"] = self._attributes(record["attributes"], None)
            if name not in MESHOPT and (copy or not record):
                copies[name] = copy
                self._declare(name)
        return copies

    def _primitive(self, primitive: Json) -> Json:
        copy = self.copied(without(primitive, "attributes", "targets"))
        copy["attributes"] = self._attributes(primitive["attributes"], VERTICES)
        if "indices" in primitive:
            copy |= self._attributes({"indices": primitive["indices"]}, INDICES)
        if "targets" in primitive:
            copy["targets"] = [self._attributes(each, VERTICES) for each in primitive["targets"]]
        if "KHR_mesh_quantization" in self.file.root.extensions_used:
            self._declare("KHR_mesh_quantization")
        return copy

    def _attributes(self, attributes: Json, target: int | None) -> Json:
        used = {name: int(x) for name, x in attributes.items() if self._has("accessors", x)}
        self._copy((("accessors", each) for each in used.values()), target)
        return {name: self.places["accessors", index] for name, index in used.items()}

    def _has(self, kind: str, index: object) -> bool:
        """Whether a value is the index of a record in one of the file's lists."""
        records = self.json.get(kind)
        is_number = isinstance(index, int | float) and not isinstance(index, bool)
        return is_number and isinstance(records, list) and index in range(len(records))

    def _copy(self, records: Iterable[tuple[str, int]], target: int | None = None) -> None:
        """All get their places first, so that they keep their order and may refer to each other."""
        new = [x for x in dict.fromkeys(records) if x not in self.places and self._is_sound(*x)]
        for kind, index in new:
            self.places[kind, index] = self._builder.add(kind, {})
        for kind, index in new:
            record = entry(self.json.get(kind, []), index, kind)
            with within(f"{kind}/{index}"):
                if kind == "images":
                    record = self._image(index, record)
                elif kind == "accessors":
                    record = self._accessor(index, record, target)
                else:
                    record = self.copied(record)
            self._builder.lists[kind][self.places[kind, index]] = record

    def _is_sound(self, kind: str, index: int) -> bool:
        if kind == "textures":
            texture = self.file.root.textures[index]
            sources = {each.source for each in (texture, *texture.extensions.values())} - {None}
            return not sources or any(self._has("images", x) and self._picture(x) for x in sources)
        return kind != "images" or self._picture(index) is not None

    def _accessor(self, index: int, record: Json, target: int | None) -> Json:
        """Only its own rows are taken from its view, which may also hold what is left behind."""
        view = self.file.accessor(index).buffer_view
        if view is None or ("bufferViews", view) in self.places:
            return self.copied(record)
        rows = self.file.stored_bytes(index)
        # Each vertex must start at a multiple of four bytes.
        padded = np.pad(rows, ((0, 0), (0, -rows.shape[1] % 4 if target == VERTICES else 0)))
        place = self._builder.view(padded.tobytes(), target)
        if target == VERTICES:
            self._builder.lists["bufferViews"][place]["byteStride"] = padded.shape[1]
        return self.copied(without(record, "bufferView", "byteOffset")) | {"bufferView": place}

    def _image(self, index: int, record: Json) -> Json:
        picture, view = self._picture(index), self.file.root.images[index].buffer_view
        assert picture is not None
        place = None if view is None else self.places.get(("bufferViews", view))
        if place is None or picture.data != self.file.image(index):
            place = self._builder.view(picture.data)
        own = self.copied(without(record, "uri", "bufferView"))
        return own | {"bufferView": place, "mimeType": picture.mime_type}

    def _checked_picture(self, index: int) -> Any:
        try:
            return checked_picture(bytes(self.file.image(index)))
        except WeldlineError as error:
            self._notes.append(f"Picture {index} of {self.file.path.name} was left out: {error}.")
            return None

    def _declare(self, name: str) -> None:
        """Meshopt is not declared, as its data is written unpacked."""
        if name not in MESHOPT:
            self._builder.uses(name, required=name in self.file.root.extensions_required)


def without(record: Json, *keys: str) -> Json:
    """A record without some of its properties."""
    return {key: value for key, value in record.items() if key not in keys}


def _is_primitive(value: object) -> bool:
    return isinstance(value, dict) and isinstance(value.get("attributes"), dict)
