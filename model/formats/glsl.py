"""One object's world pose as a GLSL function, for GLSL 330 and GLSL ES 300.

Each track of the object and of its parents is a table of keys of its own, so every loop wraps at
its own period. There is no trigonometry, since GLSL promises little about its accuracy.
"""

import re
from dataclasses import replace
from textwrap import indent
from typing import Any

import numpy as np

from ..arrays import Array, lengths
from ..curves.modes import Mode
from ..curves.neighbours import per_side
from ..curves.sampling_grids import knots_between, subdivided
from ..curves.track import IN, Track
from ..errors import WeldlineError, within
from ..evaluation.scene import Excerpt, Scene
from ..fitting.error_budget import channel_values
from ..rotation.spline import QuaternionSpline
from ..scene.channels import Channel
from ..scene.objects import SceneObject, TrackId
from .exchange import Target
from .export_report import pose_error_text
from .export_selection import default_object, note_choice
from .gltf.float32 import as_float32
from .gltf.keys import Keys, as_rotation, as_spline
from .gltf.keys_report import report_keys
from .gltf.players import Players
from .gltf.scene_keys import SceneKeys
from .gltf.unrolled_track import UnrolledTrack

# Drivers keep constant tables in 64 KiB. Past that Mesa's compiler, for one, runs for minutes.
MOST_NUMBERS = 16_000
_DENSE = 200  # From this many keys, a track is thinned even if its own keys would do.
# Top speeds are sought in so many parts of each segment, or evenly where that would be too many.
_PARTS, _ROUNDING_SAMPLES = 32, 4000

_HEADER = """\
// The motion of "{label}", written by Weldline. For GLSL 330 and GLSL ES 300.
//
//   void {name}_pose(float time, out vec3 position, out vec4 rotation)
//   vec3 {name}_rotate(vec4 rotation, vec3 point)
//
// Time is in seconds; the scene runs from {start:g} to {stop:g}. Loops wrap and other tracks hold.
// The pose is in the world, in metres with {up} up. The quaternion is (x, y, z, w).

precision highp float;
precision highp int;

vec3 {name}_rotate(vec4 q, vec3 p) {{
    return p + 2.0 * cross(q.xyz, cross(q.xyz, p) + q.w * p);
}}

vec4 {name}_multiply(vec4 a, vec4 b) {{
    return vec4(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}}
"""
_TRACK = """\
const float {name}_times[{count}] = float[{count}](
{times}
);
const {kind} {name}_rows[{size}] = {kind}[{size}](
{rows}
);
{kind} {name}(float time) {{
{wrap}    int low = 0, high = {last};
    for (int i = 0; i < {halvings}; i++) {{
        int middle = (low + high) / 2;
        if (time >= {name}_times[middle] || middle == low) low = middle; else high = middle;
    }}
    float start = {name}_times[low], end = {name}_times[high];
    float u = clamp((time - start) / (end - start), 0.0, 1.0);
{blend}
}}
"""
_POSE = "void {name}_pose(float time, out vec3 position, out vec4 rotation) {{\n{body}\n}}\n"
_BLENDS = {
    "STEP": "return {name}_rows[time >= end ? high : low];",
    "LINEAR": "{kind} a = {name}_rows[low], b = {name}_rows[high];\nreturn a + (b - a) * u;",
    "CUBICSPLINE": """\
{kind} a = {name}_rows[3 * low + 1], b = {name}_rows[3 * high + 1];
{kind} bend = (1.0 - u) * {name}_rows[3 * low + 2] - u * {name}_rows[3 * high];
return a + ((b - a) * (u * u * (3.0 - 2.0 * u)) + bend * ((end - start) * u * (1.0 - u)));""",
}
# As in the scene, a parent's negative scale mirrors the turns below it, and is put down to X.
_MIRROR = """\
flip = mix(vec3(1.0), vec3(-1.0), lessThan(scale, vec3(0.0)));
rotation.xyz *= flip * (flip.x * flip.y * flip.z);
flips *= flip;"""
_UNMIRROR = """\
float y = float(flips.y < 0.0), z = float(flips.z < 0.0);
vec4 half_turn = vec4(y * z, (1.0 - y) * z, y * (1.0 - z), (1.0 - y) * (1.0 - z));
rotation = {name}_multiply(rotation, half_turn);"""


def write(target: Target) -> bytes:
    """GLSL source for the pose of the named object, or of the scene's lead."""
    scene, names = target.scene, target.options.names
    if names is not None and len(names) != 1:
        raise WeldlineError(f"a GLSL function holds one object's motion, not {len(names)}")
    lead = scene[names[0]] if names else default_object(scene)
    scene_keys = SceneKeys(target, (lead.name,))
    shader = _Shader(scene_keys, lead)
    header = _HEADER.format(
        # Only plain characters: a backslash or a line end would carry on outside the comment.
        label=re.sub(r"[^A-Za-z0-9 .,_+()-]", "?", lead.name[:60]),
        name=shader.name,
        start=scene.start,
        stop=scene.stop,
        up=scene.up.upper(),
    )
    body = indent("\n".join(shader.steps), "    ")
    pose = _POSE.format(name=shader.name, body=body)
    opening = f"Wrote {shader.name}_pose, with {shader.key_count:,} keys."
    report_keys(target, scene_keys, shader.played, {lead.name: ("position", "rotation")}, opening)
    if not names:
        note_choice(target, lead)
    _note_rounding(target, lead)
    return "\n".join([header, *shader.tables, pose]).encode()


class _Shader:
    """The tables of keys and the statements that give one object's pose, from it up to the root."""

    def __init__(self, scene_keys: SceneKeys, lead: SceneObject) -> None:
        # The prefix keeps clear of reserved names, and GLSL reserves two underscores in a row.
        self.name = "_".join(["weld", *re.findall(r"[A-Za-z0-9]+", lead.name[:60])])
        self._scene_keys = scene_keys
        self.tables: list[str] = []
        self.key_count = self._numbers = 0
        lineage = scene_keys.scene.ancestry(lead.name)
        self.played = Scene(tuple(lineage))  # Each table takes the place of its track.
        mirrored = any(each.scale or min(each.rest.scale) < 0 for each in lineage[1:])
        self.steps = ["position = vec3(0.0);", "vec4 turn;", "vec3 scale;"]
        if mirrored:
            self.steps.append("vec3 flip, flips = vec3(1.0);")
        for depth, obj in enumerate(lineage):
            self._add_transform(obj, depth)
            if mirrored and depth > 0:
                self.steps.append(_MIRROR)
            rotation = f"{self.name}_multiply(turn, rotation)" if depth > 0 else "turn"
            self.steps.append(f"rotation = {rotation};")
        if mirrored:
            self.steps.append(_UNMIRROR.format(name=self.name))

    def _add_transform(self, obj: SceneObject, depth: int) -> None:
        """Add the statements that take `position` from an object's space to its parent's."""
        self.steps.append(f"turn = normalize({self._value(obj, 'rotation', depth)});")
        position = self._value(obj, "position", depth)
        if depth > 0 or any(obj.pivot):
            self.steps.append(f"scale = {self._value(obj, 'scale', depth)};")
            swung = f"{self.name}_rotate(turn, scale * position)"
            if any(obj.pivot):
                pivot = _vector(np.array(obj.pivot))
                swung = f"{self.name}_rotate(turn, scale * (position - {pivot})) + {pivot}"
            position = f"{swung} + {position}"
        self.steps.append(f"position = {position};")

    def _value(self, obj: SceneObject, channel: Channel, depth: int) -> str:
        """A GLSL expression for a channel at `time`. A track adds its table of keys."""
        track = obj.track(channel)
        if track is None or len(track) < 2:
            return _vector(obj.value(channel, 0.0))
        (first, last), which = track.times[[0, -1]], TrackId(obj.name, channel)
        if isinstance(scene := self._scene_keys.scene, Excerpt) and not track.loop:
            first, last = np.clip(scene.play_span, first, last)
        with within(f"the {channel} of {obj.name!r}"):
            # A normalised blend of two quaternions turns faster in its middle than a slerp does.
            uneven = channel == "rotation" and self._scene_keys.is_limited(*which)
            unrolled = UnrolledTrack(track, first, last, curve="CUBICSPLINE" if uneven else None)
        thin = unrolled.native and len(track) > _DENSE
        self._scene_keys.ask(which, unrolled, Players(), thin=thin)
        keys = self._scene_keys.written[which]
        self.played = self.played.with_track(which, _as_played(keys, track))
        if len(keys) < 2:
            return _vector(keys.values[0])
        self.key_count += len(keys)
        self._numbers += len(keys) + keys.rows.size
        if self._numbers > MOST_NUMBERS:
            raise WeldlineError(
                f"its tables would have more than the limit of {MOST_NUMBERS:,} numbers;"
                " widen the tolerance and the angle tolerance"
            )
        period, start = _numbers(np.array([last - first, first]))
        wrap = f"    time -= {period} * floor((time - ({start})) / {period});\n"
        name = f"{self.name}_{channel}{depth}"
        self.tables.append(_table(name, keys, wrap if track.loop else ""))
        return f"{name}(time)"


def _as_played(keys: Keys, original: Track) -> Track:
    """The track that a table plays, apart from the rounding of the shader's own arithmetic."""
    turning = isinstance(original, QuaternionSpline)
    if turning and keys.interpolation == "LINEAR":
        # A cubic with these tangents is the straight line, which the shader then normalises.
        slopes = np.diff(keys.values, axis=0) / np.diff(keys.times)[:, None]
        keys = replace(keys, interpolation="CUBICSPLINE", tangents=per_side(slopes, False, 0.0))
    track = as_rotation(keys) if turning else as_spline(keys)
    if not original.loop or len(track) < 2:
        return track
    # A loop's two end keys are one, which arrives as the last does and leaves as the first does.
    rows = {name: column.copy() for name, column in track.filled_rows().items()}
    for name in rows.keys() & {"velocities", "stretches"}:
        rows[name][0, IN] = rows[name][-1, IN]
    rows["modes"][rows["modes"] == Mode.C1] = Mode.CORNER
    return track.with_rows(rows, loop=True)


def _table(name: str, keys: Keys, wrap: str) -> str:
    kind = f"vec{keys.values.shape[1]}"
    return _TRACK.format(
        name=name,
        kind=kind,
        count=len(keys),
        last=len(keys) - 1,
        size=len(keys.rows),
        halvings=(len(keys) - 2).bit_length(),
        times=_listed(_numbers(keys.times), 6),
        rows=_listed(_vectors(keys.rows), 1),
        wrap=wrap,
        blend=indent(_BLENDS[keys.interpolation].format(name=name, kind=kind), "    "),
    )


def _listed(items: list[str], per_line: int) -> str:
    lines = (", ".join(items[i : i + per_line]) for i in range(0, len(items), per_line))
    return indent(",\n".join(lines), "    ")


def _vector(values: Array) -> str:
    return _vectors(values[None])[0]


def _vectors(rows: Array) -> list[str]:
    """GLSL vectors. A quaternion gets its w last, where GLSL's own names have it."""
    rows = rows[:, [1, 2, 3, 0]] if rows.shape[1] == 4 else rows
    return [f"vec{len(row)}({', '.join(row)})" for row in _numbers(rows)]


def _numbers(values: Array) -> list[Any]:
    """The shortest text that gives each float32, in lists of the array's shape."""
    return (as_float32(values).astype(np.float32) + 0).astype(str).tolist()


def _note_rounding(target: Target, lead: SceneObject) -> None:
    """Note when the shader's float32 time and pose are too coarse, however close the keys are."""
    scene, step = target.scene, float(np.finfo(np.float32).eps)
    lines = scene.played(lead.name).world_timelines
    knots = knots_between(lines, scene.start, scene.stop, _ROUNDING_SAMPLES // _PARTS)
    evenly = np.linspace(scene.start, scene.stop, _ROUNDING_SAMPLES + 1)
    motion = scene.motion(lead.name, evenly if knots is None else subdivided(knots, _PARTS), 1)
    instant = step / 2 * max(-scene.start, scene.stop)
    furthest = max(
        np.abs(each).max() for each in (motion.linear[0], channel_values(lead, "position"))
    )
    distance = step * furthest + instant * lengths(motion.linear[1]).max()
    # A rotation turns twice as fast as its quaternion moves.
    angle = 4 * step + instant * 2 * lengths(motion.rotation[1]).max()
    if distance > target.options.tolerance or angle > target.options.angle_tolerance:
        target.notes.append(
            "GLSL's float32 times and values cannot hold the tolerances everywhere."
            f" Their rounding alone can reach about {pose_error_text(distance, angle)}."
        )
