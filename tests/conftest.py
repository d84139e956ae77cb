import importlib
import os
import re
import runpy
import sys
import wave
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from weldline.model import Aim, QuaternionSpline, Rest, Scene, SceneObject, Spline, Timing
from weldline.model.formats.plugins import load_plugins

# It sets PyOpenGL's options, which must come before any test module imports that.
importlib.import_module("weldline.render.gl")

ROOT = Path(__file__).parents[1]
FENCED = re.compile(r"^( *)```(\w*)\n(.*?)^\1```", re.DOTALL | re.MULTILINE)


@pytest.fixture(scope="session")
def shared():
    if "WELDLINE_SHARED" not in os.environ:
        pytest.skip("WELDLINE_SHARED does not name a folder of samples and judges")
    return Path(os.environ["WELDLINE_SHARED"])


@pytest.fixture(scope="session")
def samples(shared):
    return shared / "samples"


@pytest.fixture(scope="session")
def symlink():
    """Makes a symbolic link, or skips the test: on Windows that takes a privilege."""

    def make(link, target):
        with suppress(OSError):
            Path(link).symlink_to(Path(target))
        if not Path(link).is_symlink():
            pytest.skip("symbolic links cannot be made here")
        return link

    return make


class Page:
    """The README, or a page of the manual."""

    def __init__(self, name):
        self.path = ROOT / ("README.md" if name == "README" else f"docs/{name}.md")
        self.text = self.path.read_text(encoding="utf-8")

    def blocks(self, language):
        return [code for _, kind, code in FENCED.findall(self.text) if kind == language]

    @property
    def prose(self):
        return FENCED.sub("", self.text)


@pytest.fixture(scope="session")
def robotics():
    """Writes ROS bags, and has a GPX track."""
    script = Path(__file__).parents[1] / "scripts/fuzz_robotics.py"
    return SimpleNamespace(**runpy.run_path(str(script)))


@pytest.fixture(scope="session")
def page():
    return Page


class RandomScenes:
    """Seeded scenes that combine moving and scaled parents, pivots, aims, loops and timing."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def chance(self, share):
        return bool(self.rng.random() < share)

    def track(self, kind, values, modes, loop):
        times = np.append(0, np.cumsum(self.rng.uniform(0.5, 1.5, len(values) - 1)))
        values[-1] = values[0 if loop else -1]
        return kind.through(times, values, list(self.rng.choice(modes, len(values))), loop)

    def spline(self, low, high, width, modes, loop=False):
        values = self.rng.uniform(low, high, (self.rng.integers(4, 7), width))
        return self.track(Spline, values, modes, loop)

    def rotation(self, modes, loop):
        walk = np.cumsum(self.rng.normal(0, 0.25, (self.rng.integers(4, 6), 4)), axis=0)
        walk[:, 0] += 1.5
        keys = walk / np.linalg.norm(walk, axis=1, keepdims=True)
        return self.track(QuaternionSpline, keys, modes, loop)

    def timing(self):
        pace = str(self.rng.choice(["keys", "constant"]))
        duration = self.rng.uniform(3, 7) if self.chance(0.6) else None
        ease = 0.5 * self.chance(0.5)
        return Timing(pace, duration, ease, ease, reverse=self.chance(0.25))

    def object(self, name, earlier, jolts):
        modes, loop = ["auto", "auto", "linear"] if jolts else ["auto"], self.chance(0.3)
        parent, target = (str(self.rng.choice(earlier)) if earlier else None for _ in range(2))
        aim = Aim(target=target) if target and self.chance(0.6) else Aim()
        camera = self.chance(0.3)
        return SceneObject(
            name,
            self.spline(-2, 2, 3, modes, loop),
            self.rotation(modes, loop) if self.chance(0.7) else None,
            self.spline(0.7, 1.6, 3, ["auto"]) if self.chance(0.25) else None,
            self.spline(0.2, 0.8, 3, ["auto"]) if self.chance(0.15) else None,
            self.spline(0.5, 1.1, 1, modes) if camera else None,
            kind="camera" if camera else "cube",
            parent=parent if self.chance(0.6) else None,
            pivot=tuple(self.rng.uniform(-1, 1, 3) * self.chance(0.4)),
            rest=Rest(scale=(self.rng.choice([1, 1, 0.5, 3]),) * 3),
            timing=self.timing() if self.chance(0.35) else None,
            aim=aim if self.chance(0.35) else None,
        )

    def scene(self, count, jolts):
        names = list("ABCDEFGH"[:count])
        return Scene(tuple(self.object(name, names[:k], jolts) for k, name in enumerate(names)))


@pytest.fixture(scope="session")
def random_scene():
    """`random_scene(seed)` has objects A, B and C. With `jolts`, some of their keys are corners."""
    return lambda seed, count=3, jolts=True: RandomScenes(seed).scene(count, jolts)


@pytest.fixture(scope="session")
def sampled_difference():
    """The largest and the RMS difference of a channel, by plain dense sampling of two scenes."""
    from scipy.spatial.transform import Rotation

    def axes(scene, name, times):
        matrices = np.eye(3)
        for each in scene.played(name).lineage:
            q, scale = (each.jet(c, times, 0, "right")[0] for c in ("rotation", "scale"))
            matrices = (
                Rotation.from_quat(q, scalar_first=True).as_matrix() * scale[:, None] @ matrices
            )
        return np.linalg.norm(matrices, axis=1)

    def values(scene, name, channel, times):
        if channel == "position":
            return scene.pose(name, times)[0]
        if channel == "rotation":
            return scene.pose(name, times)[1]
        if channel == "scale":
            return axes(scene, name, times)
        return scene.played(name).jet(channel, times, 0, "right")[0]

    def measure(before, after, name, channel, times=None):
        if times is None:
            span = min(before.start, after.start), max(before.stop, after.stop)
            times = np.linspace(*span, 4001)
        old, new = (values(scene, name, channel, times) for scene in (before, after))
        if channel == "rotation":
            chords = np.minimum(*(np.linalg.norm(old + s * new, axis=1) for s in (1, -1)))
            apart = 4 * np.arcsin(chords / 2)
        else:
            apart = np.linalg.norm(new - old, 2 if channel == "position" else np.inf, axis=1)
        return apart.max(), np.sqrt(np.mean(apart**2))

    return measure


@pytest.fixture
def install_plugin(tmp_path, monkeypatch):
    """Puts a little package on the path, as pip would, whose module has this code."""
    (site := tmp_path / "site-packages").mkdir()
    monkeypatch.syspath_prepend(site)

    def install(name, code):
        module = f"weldline_{name}"
        (site / f"{module}.py").write_text(code)
        (record := site / f"{module}-1.0.dist-info").mkdir()
        (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {module}\nVersion: 1.0\n")
        (record / "entry_points.txt").write_text(f"[weldline.formats]\n{name} = {module}:FORMAT\n")
        importlib.invalidate_caches()
        load_plugins.cache_clear()

    yield install
    load_plugins.cache_clear()
    for file in site.glob("*.py"):
        sys.modules.pop(file.stem, None)


@pytest.fixture
def way_plugin(install_plugin):
    """The example in the manual."""
    page = (Path(__file__).parents[1] / "docs" / "plug-ins.md").read_text(encoding="utf-8")
    install_plugin("way", page.partition("```python\n")[2].partition("```")[0])


@pytest.fixture(scope="session")
def write_sound():
    """Writes a WAV file of drum hits, with quieter ticks and a hiss if they are asked for."""

    def write(path, hits, seconds, ticks=(), noise=0.0, rate=22_050):
        rng, since = np.random.default_rng(0), np.arange(rate // 10) / rate
        signal = rng.normal(0, noise, int(seconds * rate) + len(since))
        drum = (np.sin(600 * since) + np.sin(6000 * since)) * np.exp(-60 * since) / 3
        tick = rng.normal(0, 0.05, len(since)) * np.exp(-200 * since)
        for times, burst in ((hits, drum), (ticks, tick)):
            for time in times:
                signal[round(time * rate) :][: len(burst)] += burst
        with wave.open(str(path), "wb") as file:
            file.setparams((1, 2, rate, 0, "NONE", ""))
            file.writeframes((signal[: -len(since)] * 32767).astype("<i2").tobytes())
        return path

    return write


@pytest.fixture
def write_splats(tmp_path):
    """Writes a PLY file of Gaussians. Each value is one for all, or one for each."""

    def written(centres, scales=0.05, colours=1.0, name="scan.ply", **more):
        count = len(centres)
        higher = more.get("higher", np.empty((count, 0))).reshape(count, -1)
        opacities = np.clip(more.get("opacities", 0.999), 1e-6, 1 - 1e-6)
        groups = {
            "f_dc": np.broadcast_to((np.asarray(colours) - 0.5) * 2 * np.sqrt(np.pi), (count, 3)),
            "f_rest": higher,
            "scale": np.broadcast_to(np.log(scales), (count, 3)),
            "rot": np.broadcast_to(more.get("rotations", (1, 0, 0, 0)), (count, 4)),
        }
        columns = dict(zip("xyz", np.transpose(centres), strict=True))
        columns["opacity"] = np.broadcast_to(np.log(opacities / (1 - opacities)), count)
        for stem, rows in groups.items():
            columns |= {f"{stem}_{number}": each for number, each in enumerate(rows.T)}
        header = f"ply\nformat binary_little_endian 1.0\n{more.get('comment', '')}"
        header += f"element vertex {count}\n" + "".join(f"property float {x}\n" for x in columns)
        body = np.column_stack(list(columns.values())).astype("<f4").tobytes()
        (tmp_path / name).write_bytes(f"{header}end_header\n".encode() + body)
        return tmp_path / name

    return written
