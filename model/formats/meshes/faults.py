"""What trimesh leaves unsaid of OBJ, STL and PLY: that a file is too large, or where it fails."""

import re
from io import BytesIO

from ...arrays import LARGEST
from ...errors import WeldlineError
from ...scene.capacity import check_size
from ...scene.geometry import MOST_VERTICES
from .surfaces import MOST_TRIANGLES

_CORNER_ZERO = re.compile(rb"\nf(?=[ \t])[^\n#]*?[ \t]0(?![^\s/])")
_ENDS_WITH_FACES = re.compile(
    rb"(?s)\Aply\s+format ascii.*element face \d+\s+property list(?!.*element)"
)


def check_before_parsing(kind: str, data: bytes) -> None:
    """From the header or a quick count, since the parser would first try to hold it all."""
    if kind == "obj":
        vertices, faces = _obj_vertices(data), data.count(b"\nf ")
    elif kind == "ply":
        header, ended, _ = data[: 2**20].partition(b"end_header")
        if not ended:
            raise WeldlineError("it is cut short or is not valid PLY: it has no end_header")
        counts = {k: int(n) for k, n in re.findall(rb"element\s+(\w+)\s+(\d{1,30})", header)}
        vertices, faces = counts.get(b"vertex", 0), counts.get(b"face", 0)
    else:
        faces = _stl_faces(data)
        vertices = 3 * faces
    check_size(vertices, MOST_VERTICES, "vertices")
    check_size(faces, MOST_TRIANGLES, "faces")
    if kind == "ply" and faces and _ENDS_WITH_FACES.search(header):
        _check_last_face(data)
    # OBJ counts from 1, and trimesh would take a 0 for a 1.
    if kind == "obj" and _CORNER_ZERO.search(data):
        check_lines(kind, data)


def _obj_vertices(data: bytes) -> int:
    return data.startswith(b"v ") + data.count(b"\nv ")


def _check_last_face(data: bytes) -> None:
    """trimesh takes whatever corners a row has, or drops it, and a cut falls on the last."""
    count, *corners = data[-(2**16) :].rstrip().rpartition(b"\n")[2].split() or [b""]
    if count.isdigit() and float(count) > len(corners):
        needed = f"{float(count):,.0f} corners, but has {len(corners)}"
        raise WeldlineError(f"it is cut short: its last face needs {needed}")


def _stl_faces(data: bytes) -> int:
    stated = int.from_bytes(data[80:84], "little")
    if len(data) == 84 + 50 * stated:
        return stated
    if b"endsolid" in data[-1000:].lower():
        return data.count(b"endfacet") or data.count(b"ENDFACET")
    fault = "it does not end with endsolid"
    if b"\0" in data[:1000]:
        fault = f"its header gives {stated:,} triangles, but it has {len(data):,} bytes"
    raise WeldlineError(f"it is cut short or is not STL: {fault}")


def check_lines(kind: str, data: bytes) -> None:
    """Find the first bad vertex or face of a text. It is slow, so only a refusal asks for it."""
    if kind == "ply" or b"\0" in data[:1000]:
        return
    count = len(re.findall(rb"(?m)^\s?v[ \t]", data))
    for number, line in enumerate(BytesIO(data), 1):
        keyword, *words = line.partition(b"#")[0].decode(errors="replace").split() or [""]
        fault = ""
        if keyword in ("v", "vertex") and "\\" not in words:
            fault = _vertex_fault(words)
        elif keyword == "f":
            fault = _face_fault(words, count)
        if fault:
            raise WeldlineError(f"line {number}: {fault}")


def _vertex_fault(words: list[str]) -> str:
    if len(words) < 3:
        return f"a vertex needs three numbers, not {len(words)}"
    for word in words[:3]:
        try:
            if not abs(float(word)) <= LARGEST:
                return f"{word[:40]!r} is not a finite number"
        except ValueError:
            return f"{word[:40]!r} is not a number"
    return ""


def _face_fault(words: list[str], count: int) -> str:
    for corner in (word.partition("/")[0] for word in words if word != "\\"):
        if not re.fullmatch(r"[-+]?[0-9]{1,18}", corner) or not 1 <= abs(int(corner)) <= count:
            return f"a face uses vertex {corner[:40]}, but they run from 1 to {count:,}"
    return ""
