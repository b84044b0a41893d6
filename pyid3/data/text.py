"""The bytes of a file, and its text."""

import gzip
import io
import logging
import sys
import zlib
from pathlib import Path
from typing import NamedTuple

from pyid3.data.raw import Caution, Note
from pyid3.errors import MAX_UNPACKED_BYTES, DataError

_USUAL_ENCODINGS = ("utf-8", "windows-1252")


class Decoded(NamedTuple):
    text: str
    notes: list[Note]


def read_bytes(path: Path | None) -> bytes:
    """The content of `path`, or of stdin for None, unpacked if it is gzipped."""
    try:
        data = path.read_bytes() if path else sys.stdin.buffer.read()
        return _unpacked(data, str(path or "stdin")) if data.startswith(b"\x1f\x8b") else data
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or f"its gzip data is damaged ({error})"
        raise DataError(f"cannot read {path or 'stdin'}: {reason}") from None


def _unpacked(data: bytes, source: str) -> bytes:
    with gzip.open(io.BytesIO(data)) as file:
        # Seeking keeps nothing of what it unpacks, so too large a file costs no memory.
        size = file.seek(MAX_UNPACKED_BYTES + 1)
        if size > MAX_UNPACKED_BYTES:
            raise DataError(
                f"{source}: pyid3 is limited to gzip files that unpack to "
                f"{MAX_UNPACKED_BYTES >> 30} GB; unpack it yourself, or use a sample of the rows"
            )
    return gzip.decompress(data)


def decoded(data: bytes, source: str, encoding: str | None = None) -> Decoded:
    """By `encoding`, or else by a byte-order mark, as UTF-8, or as Windows-1252."""
    from bs4.dammit import UnicodeDammit

    if not data:  # which some versions of UnicodeDammit read as the text b''
        return Decoded("", [])
    # It logs its failures, which would be printed for want of a handler.
    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)
    read = UnicodeDammit(data, [encoding] if encoding else [], user_encodings=_USUAL_ENCODINGS)
    text, used = read.unicode_markup or "", read.original_encoding or ""
    as_expected = (
        used == encoding.lower() if encoding else used.startswith(("utf-", *_USUAL_ENCODINGS))
    )
    if not as_expected or "\0" in text[:1000]:
        why = ", since it has NUL characters" * as_expected
        raise DataError(
            f"{source}: this is not text in {encoding or 'Unicode or Windows-1252'}{why}; "
            "if it is text, name its encoding with --encoding"
        )
    guessed = Caution(
        f"{source} is not valid UTF-8, so it was read as Windows-1252; if its accents look wrong, "
        "mend the file or name its encoding with --encoding"
    )
    return Decoded(text, [guessed] if used == "windows-1252" and not encoding else [])
