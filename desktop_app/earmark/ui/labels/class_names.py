"""From keys and typed text to classes."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from earmark.corpus.label_sets import MOST_CLASSES, tidy

DIGITS = "1234567890"  # as on the keyboard


def number_keys(places: Sequence[str]) -> dict[str, str]:
    """The class for each digit. It goes by the set's places, never by the model's ranking.

    A digit that begins a name is left for typing that name. Where classes are numbers, such as tones, a digit
    never means anything but itself.
    """
    beginning = {digit: [name for name in places if name.startswith(digit)] for digit in DIGITS}
    if any(name.isdecimal() for name in places):
        return {digit: digit for digit in DIGITS if beginning[digit] == [digit]}
    return {digit: name for digit, name in zip(DIGITS, places, strict=False) if name and not beginning[digit]}


def matching(typed: str, classes: Sequence[str]) -> list[str]:
    """The closest first; equally close ones keep their order."""
    typed = tidy(typed)
    loose = _loose(typed)
    parts = loose.split()

    def distance(name: str) -> int | None:
        words = _loose(name).split()
        tests = (
            name == typed,
            name.casefold() == typed.casefold(),
            _loose(name) == loose,
            name.startswith(typed),
            parts and all(any(word.startswith(part) for word in words) for part in parts),
            typed in name or (parts and all(part in _loose(name) for part in parts)),
        )
        return next((at for at, passed in enumerate(tests) if passed), None)

    found = {name: at for name in classes if (at := distance(name)) is not None}
    return sorted(found, key=found.__getitem__)


def listed_names(text: str) -> list[str]:
    """One a line, or with commas. Where only some lines have a comma inside, it is part of their names."""
    lines = [line for line in (each.strip(" ,;") for each in re.split(r"[\t\r\n\u2028\u2029]", text)) if line]
    if all(re.search("[,;]", line) for line in lines):
        lines = re.split("[,;]", ",".join(lines))
    return list(dict.fromkeys(filter(None, map(tidy, lines))))


@lru_cache(2 * MOST_CLASSES)
def _loose(name: str) -> str:
    """Without capitals or accents, and with a space between words however they were joined."""
    letters = (one for one in unicodedata.normalize("NFD", name.casefold()) if not unicodedata.combining(one))
    return re.sub(r"[_/.-]", " ", "".join(letters)).strip()
