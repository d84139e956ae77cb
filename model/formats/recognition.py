"""Which format a file is in, from what it holds."""

import re

import msgspec

from ..errors import WeldlineError
from .cameras.common import from_json
from .exchange import Source
from .tables.recognition import table_format
from .text import opening

_JSON_KEYS = {
    "camera_path": "nerfstudio",
    "frames": "transforms",
    "asset": "gltf",
    "objects": "weld",
    "format": "weld",
}
# Binary files that have no signature.
_KNOWN_BY_NAME = {
    r"(images|cameras|points3d|rigs|frames)\.bin": (
        "part of a binary COLMAP model; convert it with colmap model_converter --output_type TXT"
    ),
    r".*\.k?splat": "a file of Gaussian splats; export it as PLY",
    r".*\.bin": "raw binary data; if it is the buffer of a glTF model, open the .gltf file",
}
_COLMAP_IMAGE = re.compile(r"^\d+(?: [-+.\deE]+){7} \d+ \S*[^-+.\deE\s]", re.MULTILINE)


def recognised(source: Source) -> str:
    for pattern, what in _KNOWN_BY_NAME.items():
        if re.fullmatch(pattern, source.path.name.lower()) and b"\0" in source.data[:4096]:
            raise WeldlineError(f"it is {what}")
    text = opening(source.data)
    if text.lstrip().startswith("{") or source.path.suffix.lower() == ".json":
        keys = from_json(source.data, dict[str, msgspec.Raw])
        for key, name in _JSON_KEYS.items():
            if key in keys:
                return name
        raise WeldlineError('its JSON is no scene, and has neither "camera_path" nor "frames"')
    if re.search(r"^# (Camera|3D point|Rig|Frame) list with", text, re.MULTILINE):
        raise WeldlineError("this part of a COLMAP model has no images; open its images.txt")
    if "IMAGE_ID, QW" in text or _COLMAP_IMAGE.match(_first_row(text)):
        return "colmap"
    return table_format(source)


def _first_row(text: str) -> str:
    return next((line for line in text.split("\n") if line and line[0] != "#"), "")
