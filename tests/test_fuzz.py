import sys
from importlib import import_module
from pathlib import Path

from weldline.model.formats import FORMATS


def test_a_short_run_of_the_fuzzer_finds_nothing(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "scripts")
    fuzzer = import_module("fuzz")
    seeds = fuzzer.seeds()
    assert set(seeds) == {each.name for each in FORMATS if each.readable}
    for name, sound in seeds.items():
        if name in ("usd", "usdc", "usdz") and sys.platform != "linux":
            continue  # Only Linux caps the memory that a damaged count makes the library take.
        tally = fuzzer.fuzz(name, fuzzer.inputs_from(sound, seed=1, count=50), tmp_path)
        assert tally.read, name
        assert not tally.findings, name
