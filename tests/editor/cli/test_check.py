import json

from weldline.model import Scene, SceneObject, Spline, TrackId, edits, save
from weldline.model.edits import presets


def test_a_dead_stop_fails_until_it_is_smoothed(weldline):
    dash = Spline.through([0, 1], [(0, 0, 0), (5, 0, 0)], "linear")
    save(Scene((SceneObject("A", dash),), end=3), "stop.weld")
    result = weldline("check stop.weld --json")
    (record,) = json.loads(result.out)["problems"]
    assert (result.status, record["kind"], record["size"], record["unit"]) == (
        1,
        "dead stop",
        5,
        "m/s",
    )
    assert "2 keys, C0" in weldline("info stop.weld").out
    assert "Repaired 1 problem" in weldline("smooth stop.weld eased.weld").err
    assert weldline("check eased.weld --strict") == (0, "No problems: the motion is C2.\n", "")


def test_a_spike_is_listed_but_fails_only_if_strict(weldline):
    orbit = presets.orbit(Scene((SceneObject("A"),)), "A", (0, 0, 0), 3, 5)
    save(edits.set_key(orbit, TrackId("A", "position"), 1.5, (0, 3, -3)), "whip.weld")
    result = weldline("check whip.weld")
    assert result.status == 0 and "spike" in result.out and "C2" not in result.out
    strict = weldline("check whip.weld --strict --json")
    assert (strict.status, json.loads(strict.out)["problems"][0]["kind"]) == (1, "spike")
    assert "C2 with 1 spike" in weldline("info whip.weld").out
