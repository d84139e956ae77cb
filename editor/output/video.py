"""MP4 files of H.264, through PyAV."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from ...model import WeldlineError
from ...model.arrays import Array
from ...model.audio.decoding import RATE, Samples
from ...render.gl.offscreen import Pixels
from ...render.shot import Size
from .frames import encoders

# The samples at some seconds from the start of the video.
SoundSource = Callable[[Array], Samples]
MISSING = (
    'MP4 needs the video extra. Run `pip install ".[video]"` in Weldline\'s folder, '
    "or `pip install av`."
)
MOST_PLAYED = 4096 * 2304  # pixels; the most of H.264's level 5.2, where decoders in hardware stop
_BT709, _LIMITED_RANGE = 1, 1  # FFmpeg's codes for a colour space and a range


def can_write_video() -> bool:
    """Whether PyAV is installed."""
    return find_spec("av") is not None


def even_size(size: Size) -> Size:
    """A video's size. The one layout that all players take shares colour between pixel pairs."""
    return size[0] + size[0] % 2, size[1] + size[1] % 2


def write_video(
    path: Path, frames: Iterable[Pixels], fps: float, size: Size, sound: SoundSource | None = None
) -> None:
    """Encode RGBA frames as an MP4 file, with a sound that lasts just as long."""
    import av

    layout, (width, height) = "yuv420p", even_size(size)
    rate = Fraction(fps).limit_denominator(1001)
    try:
        with av.open(str(path), "w", "mp4", options={"movflags": "+faststart"}) as container:
            # A rate factor of 17 is about where the eye stops seeing any loss.
            stream = container.add_stream("h264", rate, {"crf": "17", "preset": "faster"})
            codec = stream.codec_context
            codec.width, codec.height, codec.pix_fmt = width, height, layout
            codec.thread_type = "AUTO"
            # Left unsaid, players guess the colour space from the size.
            codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
            codec.color_range = _LIMITED_RANGE
            track = container.add_stream("aac", RATE, layout="stereo") if sound else None

            def encode(count: int, pixels: Pixels) -> None:
                first, end = (round(each * RATE / rate) for each in (count, count + 1))
                if sound and track and end > first:
                    container.mux(track.encode(_audio_frame(sound, first, end)))
                pixels = np.pad(
                    pixels, ((0, height - size[1]), (0, width - size[0]), (0, 0)), "edge"
                )
                frame = av.VideoFrame.from_ndarray(pixels, "rgba").reformat(
                    format=layout, dst_colorspace="ITU709", dst_color_range=_LIMITED_RANGE
                )
                container.mux(stream.encode(frame))

            with encoders(size, in_order=True) as submit:
                for count, pixels in enumerate(frames):
                    submit(encode, count, pixels)
            container.mux(stream.encode(None))
            container.mux(track.encode(None) if track else [])
    except av.FFmpegError as error:
        raise WeldlineError(f"the video cannot be written: {error.strerror}") from error


def _audio_frame(sound: SoundSource, first: int, end: int) -> Any:
    """The samples from `first` up to `end`, for the encoder."""
    import av

    samples = sound(np.arange(first, end) / RATE).reshape(1, -1)
    frame = av.AudioFrame.from_ndarray(samples, "s16", "stereo")
    frame.sample_rate, frame.pts = RATE, first
    return frame
