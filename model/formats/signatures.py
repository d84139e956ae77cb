"""Files that are known by their first bytes, so that a refusal can say what a file is."""

import re
import zlib

from ..errors import WeldlineError

_SAVE_AS_CSV = "save the table as CSV"
_EXPORT_POSES = "export its poses as CSV or TUM"
_EXPORT_GLTF = "export it as glTF"
_UNPACK = "unpack it first"

# A pattern for the first bytes, what the file then is, and what to do about it.
_SIGNATURES = (
    (rb"RIFF....WAVE|RF64....WAVE", "a WAV sound file", ""),
    (rb"ID3[\x02-\x04]\0|\xff[\xfa\xfb\xf2\xf3]", "an MP3 sound file", ""),
    (rb"fLaC[\0\x80]", "a FLAC sound file", ""),
    (rb"OggS\0", "an Ogg sound or video file", ""),
    (rb"FORM....AIF[FC]", "an AIFF sound file", ""),
    (rb"....ftypM4A", "an M4A sound file", ""),
    (rb"....ftyp(hei[cx]|mif1|avif)", "a HEIF or AVIF picture", ""),
    (rb"\0...ftyp", "an MP4 or QuickTime video", ""),
    (rb"RIFF....AVI ", "an AVI video", ""),
    (rb"\x1a\x45\xdf\xa3", "a Matroska or WebM video", ""),
    (rb"\x89PNG", "a PNG picture", ""),
    (rb"\xff\xd8\xff", "a JPEG picture", ""),
    (rb"RIFF....WEBP", "a WebP picture", ""),
    (rb"GIF8[79]a", "a GIF picture", ""),
    (rb"II\*\0|MM\0\*", "a TIFF picture", ""),
    (rb"BM....\0{4}..\0\0[\x0c\x28\x6c\x7c]\0\0\0", "a BMP picture", ""),
    (rb"v/1\x01", "an OpenEXR picture", ""),
    (rb"\xabKTX ", "a KTX texture", ""),
    (rb"DDS \x7c\0", "a DDS texture", ""),
    (rb"%PDF-", "a PDF document", ""),
    (rb"SQLite format 3\0", "an SQLite database, such as COLMAP's features", ""),
    (rb"ULog\x01\x125", "a PX4 ULog", "convert it with ulog2csv"),
    (rb"\xa3\x95\x80", "an ArduPilot log", _EXPORT_POSES),
    (rb"[\x01-\x10]\x50.{0,8}\0", "a C3D motion capture", _EXPORT_POSES),
    (rb"HIERARCHY\s+ROOT", "a BVH motion capture", _EXPORT_GLTF),
    (rb"\x89HDF", "an HDF5 file", _SAVE_AS_CSV),
    (rb"MATLAB \d\.\d MAT", "a MATLAB file", _SAVE_AS_CSV),
    (rb"\x93NUMPY", "a NumPy array", _SAVE_AS_CSV),
    (rb"PAR1\x15", "a Parquet table", _SAVE_AS_CSV),
    (rb"\x80[\x04\5]\x95", "a Python pickle", ""),
    (
        rb"Kaydara FBX Binary|; FBX \d",
        "an FBX file, which Weldline only writes",
        "export it as glTF or USD",
    ),
    (rb"BLENDER[-_\d]", "a Blender file", _EXPORT_GLTF),
    (rb"Ogawa[\0\xff]", "an Alembic file", _EXPORT_GLTF),
    (rb"DRACO[\x01\x02]", "a bare Draco mesh", _EXPORT_GLTF),
    (rb"LASF.{0,20}\0", "a LAS or LAZ point cloud", "export it as PLY"),
    (rb"ASTM-E57", "an E57 point cloud", "export it as PLY"),
    (rb"# \.PCD", "a PCD point cloud", "export it as PLY"),
    (rb"PK\x03\x04.{26}\w+\.npy", "an archive of NumPy arrays", _SAVE_AS_CSV),
    (
        rb"PK\x03\x04.*(\[Content_Types\]|xl/|docProps/|opendocument)",
        "a workbook or another office document",
        _SAVE_AS_CSV,
    ),
    (rb"\xd0\xcf\x11\xe0", "a workbook or another office document", _SAVE_AS_CSV),
    (rb"PK\x03\x04", "a ZIP archive", _UNPACK),
    (rb"\x1f\x8b\x08", "compressed with gzip", _UNPACK),
    (
        rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]",
        "an archive",
        _UNPACK,
    ),
    (rb"\x7fELF|MZ\x90\0", "a program", ""),
)
# Binary files that have no signature, by a pattern for their name.
_NAMES = {
    r"(cameras|points3d|rigs|frames)\.bin": (
        "part of a binary COLMAP model; open its images.bin or its folder"
    ),
    r".*\.ksplat": "a KSPLAT file of Gaussian splats; convert it to PLY with splat-transform",
    r".*\.bin": "raw binary data; if it is the buffer of a glTF model, open the .gltf file",
}
_ANY_SIGNATURE = re.compile(
    b"|".join(b"(?P<row%d>%b)" % (row, each[0]) for row, each in enumerate(_SIGNATURES)), re.DOTALL
)
_OPENING = 1024
BAG_SUFFIXES = (".bag", ".mcap", ".db3")
BAG_OPENING = 2**16  # bytes, within which an SQLite file names its tables' columns
is_gpx = re.compile(rb"(\xef\xbb\xbf)?\s{0,99}<(\?xml[^\0]{0,400}?<)?gpx[\s>]").match
STL_HEADER, STL_FACET = 84, 50  # in bytes; the header ends with the number of facets


def refuse_known_binary(data: bytes) -> None:
    """Raise an error that says what the file is, if it is of a kind that Weldline cannot use."""
    if (found := _ANY_SIGNATURE.match(data, 0, _OPENING)) and not is_binary_stl(data):
        _, what, advice = _SIGNATURES[int(str(found.lastgroup).removeprefix("row"))]
        raise WeldlineError(f"it is {what}; {advice}" if advice else f"it is {what}")


def refuse_known_name(name: str, data: bytes) -> None:
    """Do the same for a binary file that only its name gives away."""
    for pattern, what in _NAMES.items():
        if re.fullmatch(pattern, name.lower()) and b"\0" in data[: 4 * _OPENING]:
            raise WeldlineError(f"it is {what}")


def stated_facets(data: bytes) -> int:
    """The number of triangles that the header gives, if the data is a binary STL."""
    return int.from_bytes(data[STL_HEADER - 4 : STL_HEADER], "little")


def is_binary_stl(data: bytes) -> bool:
    """Its header is free text, which may look like any signature, so only its length tells."""
    return STL_HEADER < len(data) == STL_HEADER + STL_FACET * stated_facets(data)


def is_bag(data: bytes) -> bool:
    """Whether a file is a ROS bag, an MCAP recording, or the `metadata.yaml` of a ROS 2 bag."""
    if data.startswith(b"SQLite format 3\0"):
        return b"serialization_format" in data[:BAG_OPENING]
    return data.startswith((b"#ROSBAG V", b"\x89MCAP", b"rosbag2_bagfile_information:"))


def is_spz(data: bytes) -> bool:
    """Whether a file begins with SPZ's signature, bare or within gzip."""
    if data.startswith(b"\x1f\x8b"):
        try:
            data = zlib.decompressobj(wbits=31).decompress(data[: 4 * _OPENING], 8)
        except zlib.error:
            return False
    return bool(re.match(rb"NGSP.\0", data, re.DOTALL))


def is_usdz(data: bytes) -> bool:
    """Whether a file is a ZIP archive whose first member is a USD layer."""
    name = data[30 : 30 + int.from_bytes(data[26:28], "little")]
    return data.startswith(b"PK\x03\x04") and name.lower().endswith((b".usd", b".usda", b".usdc"))


def is_sog(data: bytes) -> bool:
    """Whether a file is a ZIP archive with a `meta.json` and WebP pictures, or the start of one."""
    if not data.startswith(b"PK\x03\x04"):
        return False
    ends = data[:_OPENING] + data[-16 * _OPENING :]  # The list of members comes last.
    return b"means_l.webp" in ends or (b"meta.json" in ends and b".webp" in ends)


def is_zip_of_tables(data: bytes) -> bool:
    """Whether a file is a ZIP archive that lists a CSV table among its last members."""
    return data.startswith(b"PK\x03\x04") and b".csv" in data[-_OPENING:].lower()
