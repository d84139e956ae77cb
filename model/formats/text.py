"""The one place where bytes become text, and the wording that readers share."""

import json
import re
from contextlib import suppress

from ..errors import WeldlineError
from .exchange import AmbiguousError
from .signatures import refuse_known_binary

OPENING = 2**17  # bytes, which are enough to recognise a file and to show its first rows
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_TWO_ASCII = re.compile(rb"[\0-\x7f]{2}")


def decoded(data: bytes) -> str:
    """Text in UTF-8, UTF-16 or Windows-1252, with a plain newline at the end of each line."""
    from charset_normalizer import from_bytes  # It is slow to import, and JSON does without it.

    # Numbers look like noise to the detector's scores. Scoring a single character leaves it to
    # take the first encoding that fits all the bytes.
    match = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=100,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in (text := str(match)):
        refuse_known_binary(data)
        raise WeldlineError("it is not text in UTF-8, UTF-16 or Windows-1252")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def as_utf8(data: bytes) -> bytes:
    """For a parser of bytes: Unicode text as UTF-8 with no byte order mark, and the rest as is."""
    if (encoding := json.detect_encoding(data)) != "utf-8":
        with suppress(UnicodeError):
            return data.decode(encoding).encode()
    return data


def opening(data: bytes) -> str:
    """The first whole lines of a long file, or all of a short one."""
    # A cut after two ASCII bytes, on a whole code unit, splits no character in any encoding.
    cut = _TWO_ASCII.search(data, OPENING)
    if cut is None:
        return decoded(data)
    text = decoded(data[: cut.end() // 4 * 4 if b"\0" in data[:4] else cut.end() // 2 * 2])
    return text.rpartition("\n")[0] or text


def shown(cell: str) -> str:
    """A cell or a name for a message: quoted, and shortened if it is long."""
    return repr(cell if len(cell) <= 40 else cell[:40] + "…")


def counted(count: int, thing: str) -> str:
    """A number of things in words, such as "1 row" or "1,200 rows"."""
    return f"{count:,} {thing}{'s' * (count != 1)}"


class QuestionError(AmbiguousError):
    """A question about a file, in parts that a dialog can use."""

    question = ""  # the message without the advice
    option = ""  # the field of `ReadOptions` that answers it
    suggested_columns: tuple[str, ...] = ()


def ask(question: str, option: str, example: str) -> QuestionError:
    """A question that ends with the option to give, and its likeliest value first."""
    error = QuestionError(f"{question} Say so with --{option.replace('_', '-')} {example}")
    error.question, error.option = question, option
    return error
