"""Finds the beats of a sound.

Onsets are peaks of the spectral flux. A few lone hits, such as claps or a metronome's clicks, are
the beats themselves. In anything busier the tempo comes from the autocorrelation of the flux, and
the beats from dynamic programming, as in Ellis, "Beat Tracking by Dynamic Programming" (2007). That
allows for a tempo that drifts, but not for one that changes much. An onset counts for more where
the harmony changes, and where it ends a swung pair. The constants are empirical.
"""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Array, Indices, lengths, unit
from ..runtime.jobs import report_progress
from .decoding import FULL_SCALE, RATE, Audio

_STEPS = 100  # of the flux in a second
_HOP, _WINDOW, _STEPS_AT_ONCE = RATE // _STEPS, 1024, 2000
# Bands of about equal width in pitch, so that a bass drum counts for as much as a cymbal.
_BAND_STARTS = np.unique(np.geomspace(1, _WINDOW // 3, 24).astype(np.intp))
_SHORTEST_BEAT, _QUICK_BEAT, _USUAL_BEAT, _LONGEST_BEAT = 0.24, 0.4, 0.5, 1.5  # seconds
_SLOW_BEAT = 0.75  # seconds, beyond which it is the half beats that swing
_FAINT = 0.1  # An onset below this share of the usual strong one is none.
_TIGHTNESS = 150.0  # how much a beat that is out of step costs, beside a strong onset's gain
_SWING = 0.7  # the share of a short note's strength that goes to the long one after it
_COARSENING, _CHORD = 8, 30  # Harmony is read at 6 kHz, over so many steps to each side.
_LEAST_CHANGE = 0.1  # of harmony, so that drums alone still count
_REACH = 4  # steps, within which two peaks are one onset


def beat_times(audio: Audio) -> Array:
    """The seconds from the start of a sound at which its beats fall."""
    flux = _spectral_flux(audio)
    nearby = sliding_window_view(np.pad(flux, _REACH), 2 * _REACH + 1)
    peaks = np.flatnonzero((nearby.argmax(axis=1) == _REACH) & (flux > 0))
    if not len(peaks):
        return np.empty(0)
    strong = np.sort(flux[peaks])[-max(int(audio.duration / _LONGEST_BEAT / 2), 1)]
    onsets = peaks[flux[peaks] >= _FAINT * strong]
    if audio.duration > _LONGEST_BEAT and not _are_lone_hits(onsets, flux, audio):
        period = _period(flux)
        beats = _tracked(_unswung(flux * _harmonic_change(audio), period), period)
        # The pulse runs on through a break, but not before the first onset or after the last.
        onsets = beats[(beats >= onsets[0] - _REACH) & (beats <= onsets[-1] + _REACH)]
    return np.array([_attack(audio, step / _STEPS) for step in onsets.tolist()])


def _are_lone_hits(onsets: Indices, flux: Array, audio: Audio) -> bool:
    """Whether no onset only divides a beat, as one does that is very soon, or soon and weaker."""
    gaps, strengths = np.diff(onsets) / _STEPS, flux[onsets]
    if not len(gaps):
        return True
    # Even quavers are alike too, but the other instruments play on between them.
    bare = np.percentile(audio.peaks(np.arange(onsets[0], onsets[-1]) / _STEPS), 20) < _FAINT
    alike = bare and strengths.min() > strengths.max() / 2
    return bool(gaps.min() >= _SHORTEST_BEAT and (alike or np.median(gaps) >= _QUICK_BEAT))


def _spectra(audio: Audio, coarsening: int = 1) -> Iterator[Array]:
    """The power spectrum at each step, in blocks. Coarser samples give finer bins."""
    count, width = len(audio.samples) // _HOP + 1, _WINDOW * coarsening
    for first in range(0, count, _STEPS_AT_ONCE):
        report_progress((first / count + (coarsening > 1)) / 2)
        start = first * _HOP - width // 2
        length = (min(_STEPS_AT_ONCE, count - first) - 1) * _HOP + width
        mono = audio.samples[max(start, 0) : start + length].sum(axis=1) / (2 * FULL_SCALE)
        mono = np.pad(mono, (max(-start, 0), length - len(mono) - max(-start, 0)))
        windows = sliding_window_view(mono.reshape(-1, coarsening).mean(axis=1), _WINDOW)
        yield np.abs(np.fft.rfft(windows[:: _HOP // coarsening] * np.hanning(_WINDOW))) ** 2


def _spectral_flux(audio: Audio) -> Array:
    """How much louder the bands have become at each step, less the local average of that."""
    # The fourth root of power is about how loudness is heard.
    bands = np.vstack([np.add.reduceat(x, _BAND_STARTS, axis=1) ** 0.25 for x in _spectra(audio)])
    # What lies before the file is taken to be its background, so that a hiss has no onset.
    flux = np.diff(bands, axis=0, prepend=np.median(bands, axis=0)[None]).clip(0).sum(axis=1)
    # A tone that is cut off splashes into every band too, but the power then falls away.
    total = np.pad((bands**4).sum(axis=1), (2, 1))
    flux *= total[3:] > total[:-3] / 2
    usual = np.median(sliding_window_view(np.pad(flux, _STEPS // 4), _STEPS // 2 + 1), 1)
    return (flux - 2 * usual).clip(0)


def _harmonic_change(audio: Audio) -> Array:
    """How far the twelve pitch classes after each step differ from those before it."""
    hertz = np.fft.rfftfreq(_WINDOW, _COARSENING / RATE).clip(1)
    classes = np.eye(12)[np.round(12 * np.log2(hertz / 440)).astype(int) % 12]
    classes[(hertz < 50) | (hertz > 2000)] = 0
    chroma = np.vstack([np.sqrt(each @ classes) for each in _spectra(audio, _COARSENING)])
    sums = np.pad(chroma, ((_CHORD + 1, _CHORD), (0, 0))).cumsum(axis=0)
    chords = unit(sums[_CHORD:] - sums[:-_CHORD])
    return _LEAST_CHANGE + lengths(chords[_CHORD:-1] - chords[: len(chroma)])


def _unswung(flux: Array, period: int) -> Array:
    """Move strength from each onset to one a third of a beat later, which is the beat in swing."""
    third = round(period / (6 if period > _SLOW_BEAT * _STEPS else 3))
    nearby = np.pad(sliding_window_view(np.pad(flux, 2), 5).max(axis=1), third)
    before, after = np.minimum(flux, nearby[: -2 * third]), np.minimum(flux, nearby[2 * third :])
    accents = flux + _SWING * (before - after)
    return accents / accents.std()


def _period(flux: Array) -> int:
    """The steps in a beat: the likeliest lag, with a preference for those near the usual one.

    Its half and its doubles count too. A dotted rhythm also repeats, but those miss the pulse.
    """
    # Blurred, a period that lies between two steps loses nothing to its multiples.
    blurred = np.convolve(flux - flux.mean(), np.hanning(7), "same")
    likeness = np.fft.irfft(np.abs(np.fft.rfft(blurred, 2 * len(flux))) ** 2)[: len(flux)]
    lags = np.arange(_SHORTEST_BEAT * _STEPS, _LONGEST_BEAT * _STEPS, 0.25)
    scores = np.interp(np.outer((0.5, 1, 2, 4, 8), lags), np.arange(len(flux)), likeness, right=0)
    preference = np.exp(-(np.log2(lags / (_USUAL_BEAT * _STEPS)) ** 2) / 2)
    return round(lags[(scores.sum(axis=0) * preference).argmax()])


def _tracked(flux: Array, period: int) -> Indices:
    """The steps of the chain of beats that has the strongest onsets and the most even gaps."""
    gaps = np.arange(period // 2, 2 * period + 1)
    costs, room = _TIGHTNESS * np.log(gaps / period) ** 2, gaps[-1]
    scores, earlier = np.pad(flux, (room, 0)), np.zeros(room + len(flux), np.intp)
    # No beat can follow another within the least gap, so that many steps are done at once.
    for first in range(room, len(scores), gaps[0]):
        steps = np.arange(first, min(first + gaps[0], len(scores)))
        choices = scores[steps[:, None] - gaps] - costs
        scores[steps] += choices.max(axis=1)
        earlier[steps] = steps - gaps[choices.argmax(axis=1)]
    beats = [len(scores) - period + int(scores[-period:].argmax())]
    while earlier[beats[-1]] >= room:
        beats.append(earlier[beats[-1]])
    return np.array(beats[::-1]) - room


def _attack(audio: Audio, time: float) -> float:
    """The millisecond near a time at which the sound swells most, as a step is too coarse."""
    memory = 10  # milliseconds, which is about a cycle of a bass drum
    # The flux rises as a hit enters its window, so the hit is seldom much before the step.
    edges = round(time * 1000) + np.arange(-8 - memory, 16)
    peaks = audio.peaks((edges + 0.5) / 1000)
    swells = peaks[memory:] - sliding_window_view(peaks[:-1], memory).max(axis=1)
    return max(float(edges[memory + (swells >= swells.max() / 2).argmax()]) / 1000, 0.0)
