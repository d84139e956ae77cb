"""An FBX document: objects, the connections between them, and the settings round them."""

from collections import Counter
from math import isclose
from typing import Any

import numpy as np

from ...arrays import Array
from ...errors import WeldlineError
from .fbx_records import CREATION_TIME, FILE_ID, VERSION, Long, Record, fields, packed, record

ROOT = Long(0)
_TICKS = 46_186_158_000  # in a second
_LATEST = 2**63 // _TICKS  # seconds
# FBX's codes for the frame rates that it has names for, and for any other.
_TIME_MODES = {120: 1, 100: 2, 60: 3, 50: 4, 48: 5, 30: 6, 30 / 1.001: 9, 25: 10, 24: 11}
_TIME_MODES |= {24 / 1.001: 13, 96: 15, 72: 16, 60 / 1.001: 17}
_CUSTOM_MODE = 14
_LINEAR_KEY = 4
_TAKE = "Take 001"
# The type, the label and the flags of a property, by the Python type of its value.
_PROPERTY_TYPES = {
    int: ("int", "Integer", ""),
    float: ("double", "Number", ""),
    bool: ("bool", "", ""),
    Long: ("KTime", "Time", ""),
}


def settings(**values: float) -> list[Record]:
    """Properties that cannot be animated, typed by their values."""
    return [
        record("P", name, *_PROPERTY_TYPES[type(value)], int(value) if value is True else value)
        for name, value in values.items()
    ]


def choices(**values: int) -> list[Record]:
    """Properties that hold one of a list of codes."""
    return [record("P", name, "enum", "", "", value) for name, value in values.items()]


def animatable(name: str, values: Array, animated: bool = False) -> Record:
    """A property that curves can drive. But for a plain number, its type has its own name."""
    return record(
        "P",
        name,
        "Number" if name == "FocalLength" else name,
        "",
        "A+" if animated else "A",
        *values.tolist(),
    )


class Document:
    """Collects objects and their curves, for one take from `start` to `stop` seconds."""

    def __init__(self, fps: float, start: float, stop: float) -> None:
        if max(-start, stop) >= _LATEST:
            raise WeldlineError(f"FBX cannot hold times beyond {_LATEST:,} s")
        self._fps, self._span = float(fps), [Long(round(t * _TICKS)) for t in (start, stop)]
        self._objects, self._connections = list[Record](), list[Record]()
        first, last = self._span
        span = settings(LocalStart=first, LocalStop=last, ReferenceStart=first, ReferenceStop=last)
        stack = self.add("AnimationStack", "AnimStack", _TAKE, "", record("Properties70", *span))
        self._layer = self.add("AnimationLayer", "AnimLayer", "BaseLayer", "")
        self.connect(self._layer, stack)

    def add(self, kind: str, group: str, name: str, subtype: str, *children: Record) -> Long:
        """Add an object, and return its identifier."""
        number = Long(1_000_000 + len(self._objects))
        label = name.replace("\0", " ") + f"\0\1{group}"
        self._objects.append(record(kind, number, label, subtype, *children))
        return number

    def connect(self, child: Long, parent: Long, *property_name: str) -> None:
        """Attach an object to another, or to one of the other's properties."""
        kind = "OP" if property_name else "OO"
        self._connections.append(record("C", kind, child, parent, *property_name))

    def animate(self, owner: Long, name: str, times: Array, values: Array) -> None:
        """Drive a property by linear keys, with a curve for each column of `values`."""
        parts = [f"d|{each}" for each in ("XYZ" if values.shape[1] == 3 else [name])]
        firsts = zip(parts, values[0].tolist(), strict=True)
        defaults = record(
            "Properties70", *(record("P", x, "Number", "", "A", v) for x, v in firsts)
        )
        short = name[4] if name.startswith("Lcl ") else name
        group = self.add("AnimationCurveNode", "AnimCurveNode", short, "", defaults)
        self.connect(group, self._layer)
        self.connect(group, owner, name)
        for part, column in zip(parts, values.T, strict=True):
            keys = fields(
                Default=float(column[0]),
                KeyVer=4008,
                KeyTime=np.rint(times * _TICKS).astype(np.int64),
                KeyValueFloat=column.astype(np.float32),
                KeyAttrFlags=np.array([_LINEAR_KEY], np.int32),
                KeyAttrDataFloat=np.zeros(4, np.float32),
                KeyAttrRefCount=np.array([len(times)], np.int32),
            )
            self.connect(self.add("AnimationCurve", "AnimCurve", "", "", *keys), group, part)

    def packed(self) -> bytes:
        """The file."""
        counts = Counter(GlobalSettings=1) + Counter(each.name for each in self._objects)
        kinds = (record("ObjectType", name, *fields(Count=n)) for name, n in counts.items())
        epoch = fields(Year=1970, Month=1, Day=1, Hour=10, Minute=0, Second=0, Millisecond=0)
        header: list[Any] = [
            *fields(FBXHeaderVersion=1003, FBXVersion=VERSION, EncryptionType=0),
            record("CreationTimeStamp", *fields(Version=1000), *epoch),
            *fields(Creator="Weldline"),
        ]
        active = record(
            "Properties70", record("P", "ActiveAnimStackName", "KString", "", "", _TAKE)
        )
        scene = record("Document", Long(1), "Scene", "Scene", active, *fields(RootNode=ROOT))
        spans = (record(name, *self._span) for name in ("LocalTime", "ReferenceTime"))
        take = record("Take", _TAKE, *fields(FileName="Take_001.tak"), *spans)
        return packed(
            [
                record("FBXHeaderExtension", *header),
                *fields(FileId=FILE_ID, CreationTime=CREATION_TIME, Creator="Weldline"),
                record("GlobalSettings", *fields(Version=1000), self._global_settings()),
                record("Documents", *fields(Count=1), scene),
                record("References"),
                record("Definitions", *fields(Version=100, Count=counts.total()), *kinds),
                record("Objects", *self._objects),
                record("Connections", *self._connections),
                record("Takes", *fields(Current=_TAKE), take),
            ]
        )

    def _global_settings(self) -> Record:
        """Y is up and a unit is 100 centimetres."""
        named = (code for fps, code in _TIME_MODES.items() if isclose(fps, self._fps, rel_tol=1e-8))
        return record(
            "Properties70",
            *settings(UpAxis=1, UpAxisSign=1, FrontAxis=2, FrontAxisSign=1),
            *settings(CoordAxis=0, CoordAxisSign=1, OriginalUpAxis=1, OriginalUpAxisSign=1),
            *settings(UnitScaleFactor=100.0, OriginalUnitScaleFactor=100.0),
            *choices(TimeMode=next(named, _CUSTOM_MODE)),
            *settings(TimeSpanStart=self._span[0], TimeSpanStop=self._span[1]),
            *settings(CustomFrameRate=self._fps),
        )
