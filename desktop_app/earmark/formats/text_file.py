"""The one place where a file's bytes become text."""

import math
from pathlib import Path

import charset_normalizer

from earmark.errors import EarmarkError

MAX_BYTES = 500_000_000

# The legacy code pages cannot be told apart in a language that the detector does not know, and a wrong one
# silently changes letters. So the only one on offer is the one that Western Windows and Excel write.
_LEGACY = "cp1252"
_ENCODINGS = ["utf_8", "utf_16", "utf_32", _LEGACY]
_MOST_CHAOS = 0.2  # the library's own default


def read_text(path: Path) -> str:
    """The file's text, with its line ends as they are and no byte-order mark."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise EarmarkError(f"{path} is too large: the limit for text is {MAX_BYTES // 10**6} MB.")
        data = path.read_bytes()
    except FileNotFoundError as error:
        raise EarmarkError(f"{path} is missing.") from error
    except OSError as error:
        raise EarmarkError(f"{path} could not be read: {error.strerror or error}.") from error
    return text_of(data, path)


def text_of(data: bytes, path: Path) -> str:
    # The library ranks by how ordinary the text looks, and would put garbled cp1252 above valid IPA.
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=_ENCODINGS, preemptive_behaviour=False, threshold=math.inf
    )
    match = min(matches, key=lambda match: match.encoding == _LEGACY, default=None)
    if match is None or (match.encoding == _LEGACY and match.chaos >= _MOST_CHAOS) or "\0" in str(match):
        raise EarmarkError(f"{path} is not text, or its encoding is unclear: save it as UTF-8 text.")
    return str(match)
