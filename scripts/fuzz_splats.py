"""Small sound files of Gaussian splats, for the fuzzer to damage."""

import gzip
import json
import struct
import sys
from io import BytesIO
from zipfile import ZipFile, ZipInfo

import numpy as np
from PIL import Image

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_COUNT = 4
_PLAIN = "x y z f_dc_0 f_dc_1 f_dc_2 opacity scale_0 scale_1 scale_2 rot_0 rot_1 rot_2 rot_3"
_HIGHER = [f"f_rest_{number}" for number in range(9)]


def splat_seeds() -> dict[str, list[bytes]]:
    """By the name of their format."""
    random = np.random.default_rng(0)
    bounds = [f"{e}_{s}{a}" for s in ("", "scale_") for e in ("min", "max") for a in "xyz"]
    packed = [f"packed_{name}" for name in ("position", "rotation", "scale", "color")]
    words = random.integers(2**32, size=(_COUNT, 4))
    record = struct.pack("<6f8B", 1, 2, 3, 0.1, 0.2, 0.3, 200, 100, 50, 255, 255, 128, 128, 128)
    return {
        "ply": [
            _ply(("vertex", "float", _PLAIN.split() + _HIGHER, random.normal(size=(_COUNT, 23)))),
            _ply(
                ("chunk", "float", bounds, random.normal(size=(1, 12))),
                ("vertex", "uint", packed, words),
                ("sh", "uchar", _HIGHER, random.integers(256, size=(_COUNT, 9))),
            ),
        ],
        "splat": [record * _COUNT],
        "spz": [_spz(version, random) for version in (2, 3, 4)],
        "sog": [_sog(version, random) for version in (2, 3)],
    }


def _ply(*elements: tuple[str, str, list[str], np.ndarray]) -> bytes:
    header, body = "ply\nformat binary_little_endian 1.0\n", b""
    for name, kind, columns, rows in elements:
        header += f"element {name} {len(rows)}\n"
        header += "".join(f"property {kind} {each}\n" for each in columns)
        body += rows.astype({"float": "<f4", "uint": "<u4", "uchar": "u1"}[kind]).tobytes()
    return f"{header}end_header\n".encode() + body


def _spz(version: int, random: np.random.Generator) -> bytes:
    arrays = [random.bytes(_COUNT * width) for width in (9, 1, 3, 3, 3 + (version > 2), 9)]
    header = struct.pack("<4sIIBBBB", b"NGSP", version, _COUNT, 1, 12, 0, 6 * (version == 4))
    if version < 4:
        return gzip.compress(header + b"".join(arrays), compresslevel=0, mtime=0)
    streams = [zstd.compress(each) for each in arrays]
    table = [struct.pack("<2Q", len(a), len(b)) for a, b in zip(streams, arrays, strict=True)]
    return b"".join([header, struct.pack("<I12x", 32), *table, *streams])


def _sog(version: int, random: np.random.Generator) -> bytes:
    codebook = [-2, -1, 0.5]
    meta = {
        "means": {"mins": [-1] * 3, "maxs": [1] * 3, "files": ["means_l.webp", "means_u.webp"]},
        "scales": {"codebook": codebook, "files": ["scales.webp"]},
        "quats": {"files": ["quats.webp"]},
        "sh0": {"codebook": codebook, "files": ["sh0.webp"]},
        "shN": {"bands": 1, "codebook": codebook, "files": ["centroids.webp", "labels.webp"]},
    }
    with ZipFile(data := BytesIO(), "w") as archive:
        whole = meta | {"version": version, "count": _COUNT}
        archive.writestr(ZipInfo("meta.json"), json.dumps(whole))
        for name in (name for group in meta.values() for name in group["files"]):
            pixels = random.integers(250, 256, (1, 192 if "centroids" in name else _COUNT, 4))
            Image.fromarray(pixels.astype(np.uint8)).save(file := BytesIO(), "WEBP", lossless=True)
            archive.writestr(ZipInfo(name), file.getvalue())
    return data.getvalue()
