import numpy as np
import pytest

from weldline.model import QuaternionSpline, Scene, SceneObject, Spline, edits, quaternion
from weldline.model.analysis.decimation import envelope
from weldline.model.analysis.trace import Trace
from weldline.model.evaluation.sampling import EvaluatedObject


def spiked(count, spikes):
    times = np.arange(count) / 100
    values = np.column_stack([np.sin(times), np.cos(times), 0 * times])
    values[spikes, 2] = 0.1 * (1 + np.arange(len(spikes)))
    spin = QuaternionSpline.through(times, quaternion.from_turn(values))
    return SceneObject("A", Spline.through(times, values), spin)


@pytest.mark.parametrize("count", [3000, 40_000])
@pytest.mark.parametrize("reverse", [False, True])
def test_a_crowded_trace_shows_every_spike(count, reverse):
    spikes = (count * np.array([0.101, 0.405, 0.873])).astype(int)
    scene = Scene((spiked(count, spikes),))
    obj = (edits.set_timing(scene, "A", reverse=True) if reverse else scene).played("A")
    trace = Trace(obj, *obj.span, 700, 2)
    assert trace.crowded
    for time in obj.scene_times(obj.authored.position.times[spikes]):
        near, exact = (
            abs(trace.times - time) < 0.03,
            Trace(obj, time - 0.03, time + 0.03, 700, 2),
        )
        for rate in (Trace.linear, Trace.angular):
            assert rate(trace, 1).sizes[near].max() > 0.95 * rate(exact, 1).sizes.max()
            assert rate(trace, 2).sizes[near].max() > 0.6 * rate(exact, 2).sizes.max()


def test_an_edit_is_found_among_keys_that_were_sifted_before():
    for spike in (5000, 31_234):
        obj = spiked(40_000, [spike])
        trace = Trace(EvaluatedObject(obj), *obj.span, 700, 1, "position")
        assert trace.times[trace.linear(1).sizes.argmax()] == pytest.approx(spike / 100, abs=0.01)


def test_a_close_up_gives_the_value_that_a_crowded_trace_passes_over():
    obj = spiked(40_000, [])
    near = Trace(EvaluatedObject(obj), *obj.span, 700, 1).close_up(123.456)
    read = np.interp(123.456, near.times, near.linear(1).values[:, 0])
    assert read == pytest.approx(np.cos(123.456), abs=1e-4)


def test_an_envelope_goes_out_along_the_lows_and_back_along_the_highs():
    times, values = np.linspace(0, 1, 5000), np.random.default_rng(0).normal(size=5000)
    out, back = np.array_split(envelope(times, values), 2)
    assert values.argmin() in out and values.argmax() in back
    assert (np.diff(out) >= 0).all() and (np.diff(back) <= 0).all()
