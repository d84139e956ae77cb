"""Plays the sound track. The playhead goes by the sound's clock, so the two cannot drift apart.

The device's thread asks for samples, and reads only the newest `Cue`.
"""

from collections import deque
from collections.abc import Callable, Generator
from dataclasses import dataclass
from math import inf
from time import perf_counter
from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import QObject, QSettings, QTimer, Signal

from ...model import Sound, WeldlineError
from ...model.audio.decoding import RATE, Audio, Samples, load_audio
from .clock import TICK_MS, Clock
from .sound_clock import SoundClock

# PulseAudio queues only one period, which must outlast a busy moment. More would delay scrubbing.
_PERIOD_MS, _PERIODS = 40, 2
_GRAIN, _FADE = 0.08, 0.002  # seconds of sound for a step of scrubbing, and of fading at its ends
_TICKS_KEPT = 9  # A frame shows about as long after its tick as the last few ticks lay apart.
_IDLE_MS = 3000  # after which the device is given back
_DELAY_SETTING = "loudspeaker delay"
DELAYS_MS = range(0, 301, 25)


@dataclass(frozen=True)
class Cue:
    """What is to be heard: where the playhead is at one moment, and how it is moving."""

    sound: Sound
    audio: Audio
    time: float
    moment: float  # by the sound's clock
    rate: float  # seconds of the scene in each second, or 0 while scrubbing
    lap: tuple[float, float] | None  # the stretch that playback repeats

    def samples(self, moment: float, count: int) -> Samples:
        """The samples that are heard from a moment on."""
        rate = self.rate or 1.0
        first = self.time + (moment - self.moment) * rate
        start, stop = self.lap if self.rate and self.lap else (-inf, inf)
        if not start <= first < stop:
            first = start + (first - start) % (stop - start)
        if self.rate * self.sound.speed == 1 and first + count * rate / RATE <= stop:
            # The usual case does no arithmetic, which would give the window's thread its turn.
            row = round((first - self.sound.start) * self.sound.speed * RATE)
            if 0 <= row <= len(self.audio.samples) - count:
                return self.audio.samples[row : row + count]
        times = first + np.arange(count) * rate / RATE
        if not start <= times[-1] < stop:
            times = start + (times - start) % (stop - start)
        samples = self.audio.at(self.sound.file_times(times))
        if self.rate:
            return samples
        gain = (np.minimum(times - self.time, self.time + _GRAIN - times) / _FADE).clip(0, 1)
        return (samples * gain[:, None]).astype(np.int16)


class SoundPlayer(QObject):
    """The sound of one window: its samples, and the device that is open while it is heard."""

    BACKENDS: ClassVar[tuple[str, ...]] = ()  # the names of miniaudio's, if it is not to choose
    failed = Signal(str)
    went_silent = Signal(str)  # That is no mistake of the user's, so it is not shown as one.

    def __init__(self, clock: Clock, sound: Callable[[], Sound | None], parent: QObject) -> None:
        """`sound` gives that of the scene on show."""
        super().__init__(parent)
        self.audio: Audio | None = None  # None also if the file cannot be read
        self.muted = False
        self._clock, self._sound, self._sound_clock = clock, sound, SoundClock()
        self._heard: Cue | None = None
        kept = str(QSettings().value(_DELAY_SETTING))
        self.delay_ms = next((each for each in DELAYS_MS if str(each) == kept), 0)
        self._tick_gaps = deque([TICK_MS / 1000] * _TICKS_KEPT, _TICKS_KEPT)
        self._last_tick = 0.0
        clock.now = self._on_screen
        self._path: str | None = None
        self._device: Any = None
        self._lacks_device, self._was_playing, self._last_time = False, False, clock.time
        self._idle = QTimer(self, singleShot=True, interval=_IDLE_MS)
        self._idle.timeout.connect(self.close)
        clock.moved.connect(self._follow_playhead)
        clock.state_changed.connect(self._follow_playback)

    def follow_scene(self, reread: bool = False) -> None:
        """Load the scene's sound if it is another file than before, or if asked to."""
        sound = self._sound()
        if (path := sound.path if sound else None) != self._path or reread:
            self._path, self.audio, self._heard = path, None, None
            try:
                self.audio = None if path is None else load_audio(path)
            except WeldlineError as error:
                self.failed.emit(str(error))

    def set_muted(self, muted: bool) -> None:
        """Keep this window silent, or not. Renders still have the sound."""
        self.muted, self._heard = muted, None

    def set_delay(self, milliseconds: int) -> None:
        """Hold the picture back for loudspeakers that add a delay, as wireless ones do."""
        self.delay_ms = milliseconds
        QSettings().setValue(_DELAY_SETTING, milliseconds)

    def close(self) -> None:
        """Give the device back, until there is something to hear again."""
        self._heard = None
        if self._device is not None:
            self._device.close()
            self._device = None
            self._sound_clock.let_go()

    def _on_screen(self) -> float:
        """The moment that will be heard when a frame that is begun now is seen."""
        drawing = sorted(self._tick_gaps)[_TICKS_KEPT // 2]
        return self._sound_clock.heard() + drawing - self.delay_ms / 1000

    def _follow_playback(self) -> None:
        if not self._clock.playing:
            self._heard = None
        elif not (self._heard and self._heard.rate):
            # The picture waits for the first samples, so that a beat on the playhead is not lost.
            if self._open():
                self._clock.wait_until(self._sound_clock.unsent())
            self._cue()

    def _follow_playhead(self) -> None:
        clock = self._clock
        # The step onto a frame that ends playback is no scrubbing.
        if clock.playing or (clock.time != self._last_time and not self._was_playing):
            self._cue()
        before, self._last_tick = self._last_tick, perf_counter()
        if clock.playing and self._was_playing and self._heard:
            self._tick_gaps.append(self._last_tick - before)
        self._was_playing, self._last_time = clock.playing, clock.time

    def _cue(self) -> None:
        clock, sound = self._clock, self._sound()
        if sound and self.audio and self._open():
            lap = clock.range if clock.looping and not clock.bouncing else None
            moment = clock.moment if clock.playing else self._sound_clock.unsent()
            self._heard = Cue(sound, self.audio, clock.time, moment, clock.rate, lap)
            self._idle.start()

    def _blocks(self) -> Generator[bytes, int]:
        """Answers each count of samples that the device sends, on the device's thread."""
        count = yield b""
        while True:
            moment, cue = self._sound_clock.hand_over(count / RATE), self._heard
            count = yield cue.samples(moment, count).tobytes() if cue else bytes(4 * count)

    def _open(self) -> bool:
        """Whether there is something to hear, on a device that is opened if need be."""
        if self.muted or not self.audio:
            return False
        if self._device is None and not self._lacks_device:
            import miniaudio  # Most scenes have no sound.

            next(blocks := self._blocks())
            try:
                device = miniaudio.PlaybackDevice(
                    sample_rate=RATE,
                    buffersize_msec=_PERIOD_MS,
                    callback_periods=_PERIODS,
                    backends=[miniaudio.Backend[name] for name in self.BACKENDS],
                    app_name="Weldline",
                )
                self._sound_clock.hand_over(0)  # The picture waits for it from here on.
                device.start(blocks)
                self._device = device
            except miniaudio.MiniaudioError:
                self._lacks_device = True
                self._sound_clock.let_go()
                self.went_silent.emit("There is no sound device, so the scene plays in silence")
        return self._device is not None
