"""Bytes as text, and the wording that readers share."""

import re

from ..errors import WeldlineError
from .exchange import AmbiguousError
from .signatures import refuse_known_binary

OPENING = 2**17
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_TWO_ASCII = re.compile(rb"[\0-\x7f]{2}")


def decoded(data: bytes) -> str:
    """Every line ends in a plain newline."""
    text = data.decode() if data.isascii() and b"\0" not in data else _detected(data)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _detected(data: bytes) -> str:
    refuse_known_binary(data)
    from charset_normalizer import from_bytes  # Most files never need it.

    # Numbers look like noise to the detector's scores, so the first encoding that fits is taken.
    fits = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, language_threshold=2)
    match = min(fits, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    if match is None or "\0" in (text := str(match)):
        raise WeldlineError("it is not text in UTF-8, UTF-16 or Windows-1252")
    return text.removeprefix("\ufeff")


def opening(data: bytes) -> str:
    """The first whole lines of a long file, or all of a short one."""
    cut = _TWO_ASCII.search(data, OPENING)
    if cut is None:
        return decoded(data)
    text = decoded(data[: cut.end() // 4 * 4 if b"\0" in data[:4] else cut.end() // 2 * 2])
    return text.rpartition("\n")[0] or text


def shown(cell: str) -> str:
    return repr(cell if len(cell) <= 40 else cell[:40] + "…")


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


class QuestionError(AmbiguousError):
    question = ""  # the message without the option, for a dialog


def ask(question: str, option: str, example: str) -> QuestionError:
    error = QuestionError(f"{question} Say so with --{option.replace('_', '-')} {example}")
    error.question = question
    return error
