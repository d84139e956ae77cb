"""The exported function is compiled and run, and its results read back by transform feedback."""

import ctypes
import re
from dataclasses import replace

import numpy as np
import pytest
from OpenGL import GL
from OpenGL.GL.shaders import compileShader
from PySide6.QtGui import QOffscreenSurface, QOpenGLContext, QSurfaceFormat

from weldline.model import (
    Limits,
    QuaternionSpline,
    Scene,
    SceneObject,
    Spline,
    Timing,
    WeldlineError,
)
from weldline.model.formats import WriteOptions, encode
from weldline.model.formats.glsl import MOST_NUMBERS
from weldline.model.scene.objects import Rest

MAIN = """
layout(location = 0) in float time;
out vec3 position;
out vec4 rotation;
void main() { %s(time, position, rotation); gl_Position = vec4(0.0); }
"""
VERSIONS = ("330 core", "300 es")


@pytest.fixture
def context(qapp):
    wanted = QSurfaceFormat()
    wanted.setVersion(3, 3)
    wanted.setProfile(QSurfaceFormat.CoreProfile)
    surface, context = QOffscreenSurface(), QOpenGLContext()
    surface.setFormat(wanted)
    surface.create()
    context.setFormat(wanted)
    assert context.create() and context.makeCurrent(surface)
    yield
    context.doneCurrent()


def run(encoded, times, version="330 core"):
    function = encoded.notes[0].split()[1].rstrip(",")
    program, start = GL.glCreateProgram(), f"#version {version}\n"
    source = start + encoded.data.decode("ascii") + MAIN % function
    GL.glAttachShader(program, compileShader(source, GL.GL_VERTEX_SHADER))
    GL.glAttachShader(program, compileShader(start + "void main() {}", GL.GL_FRAGMENT_SHADER))
    names = (ctypes.c_char_p * 2)(b"position", b"rotation")
    names = ctypes.cast(names, ctypes.POINTER(ctypes.POINTER(ctypes.c_char)))
    GL.glTransformFeedbackVaryings(program, 2, names, GL.GL_INTERLEAVED_ATTRIBS)
    GL.glLinkProgram(program)
    assert GL.glGetProgramiv(program, GL.GL_LINK_STATUS), GL.glGetProgramInfoLog(program)
    GL.glUseProgram(program)
    GL.glBindVertexArray(GL.glGenVertexArrays(1))
    inputs, outputs = GL.glGenBuffers(2)
    GL.glBindBuffer(GL.GL_ARRAY_BUFFER, inputs)
    GL.glBufferData(GL.GL_ARRAY_BUFFER, np.asarray(times, np.float32), GL.GL_STATIC_DRAW)
    GL.glVertexAttribPointer(0, 1, GL.GL_FLOAT, False, 0, None)
    GL.glEnableVertexAttribArray(0)
    GL.glBindBufferBase(GL.GL_TRANSFORM_FEEDBACK_BUFFER, 0, outputs)
    GL.glBufferData(GL.GL_TRANSFORM_FEEDBACK_BUFFER, 28 * len(times), None, GL.GL_STATIC_READ)
    GL.glEnable(GL.GL_RASTERIZER_DISCARD)
    GL.glBeginTransformFeedback(GL.GL_POINTS)
    GL.glDrawArrays(GL.GL_POINTS, 0, len(times))
    GL.glEndTransformFeedback()
    data = GL.glGetBufferSubData(GL.GL_TRANSFORM_FEEDBACK_BUFFER, 0, 28 * len(times))
    rows = np.frombuffer(data, np.float32).reshape(-1, 7).astype(float)
    return rows[:, :3], rows[:, 3:]


def glsl(scene, **options):
    return encode(scene, "move.glsl", WriteOptions(**options))


@pytest.mark.parametrize("version", VERSIONS)
def test_random_families_run_within_the_tolerances(context, family, errors, rng, version):
    for _ in range(3):
        scene = replace(family(), up="+y")
        t = rng.uniform(scene.start - 1, scene.stop + 1, 2000).astype(np.float32)
        found = errors(scene, scene.lead.name, t, *run(glsl(scene), t, version))
        assert (found < (1e-4, 0.01)).all()


@pytest.mark.parametrize("seed", range(5))
def test_reported_figures_are_those_of_the_running_shader(context, random_scene, errors, seed):
    scene = random_scene(seed)
    encoded = glsl(scene, names=("C",), tolerance=0.002, angle_tolerance=np.radians(0.1))
    t = np.linspace(0, scene.stop, 8001, dtype=np.float32)
    stated = np.array(re.search(r"(\S+) mm and (\S+)°", encoded.notes[0]).groups(), float)
    found = errors(scene, "C", t, *run(encoded, t))
    assert stated == pytest.approx(found * (1000, 1), rel=0.03, abs=1e-3)
    assert (stated < (2, 0.1)).all()


def test_a_motion_under_limits_runs_within_them(context, make):
    path = Spline.through(range(5), make.points(5))
    scene = Scene((SceneObject("Cube", path, timing=Timing("limits"), limits=Limits(3, 4)),))
    t = np.arange(0, scene.stop, 1 / 16)
    pushes = np.diff(run(glsl(scene), t)[0], 2, axis=0) * 16**2
    assert 3.9 < np.linalg.norm(pushes, axis=1).max() <= 4


@pytest.mark.parametrize("scale", [(-1, 2, 1), (1, -1, 2), (-2, -1, -1), (1, -1, -1)])
def test_mirrored_parents_and_linear_turns(context, make, errors, scale):
    spin = QuaternionSpline.through([0, 1, 2], make.quaternions(3), "linear")
    child = SceneObject("Tip", Spline.through([0, 2], make.points(2)), spin, parent="Hub")
    scene = Scene((SceneObject("Hub", None, spin, rest=Rest(scale=scale)), child))
    t = np.linspace(0, 2, 257)
    assert (errors(scene, "Tip", t, *run(glsl(scene, names=("Tip",)), t)) < (1e-4, 0.01)).all()


def test_steps_jump_on_time_and_a_loop_wraps_past_the_scene(context, make):
    path = Spline.through([0, 0.25, 0.5, 1], make.points(4), ["step", "auto", "step", "step"], True)
    t = np.arange(-16, 64) / 8
    assert run(glsl(Scene((SceneObject("Cube", path),))), t)[0] == pytest.approx(path(t), abs=1e-4)


@pytest.mark.parametrize(
    "name", ["a\n#error x", "*/ b \\", "__gl_", "立方体", "9 {name}", "x" * 2000]
)
def test_a_name_stays_text(context, name):
    scene = Scene((SceneObject(name, rest=Rest(position=(1, 2, 3))),))
    for version in VERSIONS:
        assert run(glsl(scene), [0.0], version)[0].tolist() == [[1, 2, 3]]


def test_a_recording_too_dense_for_the_tables_is_thinned(context, errors, rng):
    t = np.arange(5000) / 500
    points = np.sin(t[:, None] * (1, 2, 3)) + rng.normal(size=(5000, 3)) * 1e-5
    scene = Scene((SceneObject("Cube", Spline.through(t, points, "linear")),))
    t = t.astype(np.float32)
    assert errors(scene, "Cube", t, *run(glsl(scene), t))[0] < 1e-4


def test_limits_are_stated(rng):
    count = MOST_NUMBERS // 4 + 1
    path = Spline.through(np.arange(count), rng.normal(size=(count, 3)), "step")
    with pytest.raises(WeldlineError, match="limit of"):
        glsl(Scene((SceneObject("Cube", path),)))
    with pytest.raises(WeldlineError, match="no objects"):
        glsl(Scene())
    far = Scene((SceneObject("Cube", rest=Rest(position=(5.4e6, 0, 0))),))
    assert "cannot hold" in glsl(far).notes[-1]
