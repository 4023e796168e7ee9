"""IPA values for letters: as the user types them, and as the letters read in the IPA themselves."""

import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress

from earmark.corpus.orthography import Orthography, decomposed, tone_marks
from earmark.errors import EarmarkError
from earmark.loop.alphabet import is_mark, without_circles
from earmark.phonetics.phones import phones_of

SILENT = "∅"
# These are IPA, but practical orthographies use them for something else as often as not.
_DOUBTFUL = frozenset({"c", "j", "q", "x", "y", "ç", "ng", "ph", "th", "kh", "!", "|"})


def typed_value(text: str) -> str | None:
    """None for a blank, "" for a silent letter."""
    text = unicodedata.normalize("NFC", " ".join(without_circles(text).strip().strip("/[]").split()))
    return "" if text in (SILENT, "-", "0", "Ø", "⌀") else text or None


def check_values(values: Mapping[str, str]) -> None:
    for letter, value in values.items():
        try:
            phones_of(value)
        except EarmarkError as error:
            raise EarmarkError(f"The value of {letter}: {error}") from error


def own_readings(letters: Iterable[str], orthography: Orthography) -> dict[str, str]:
    """For the letters without a value that read as one phone, and in much the same way everywhere."""
    found = {}
    for letter in letters:
        marks = tone_marks(letter)
        base = unicodedata.normalize("NFC", "".join(each for each in decomposed(letter) if each not in marks))
        if orthography.ipa_of(letter) is None and orthography.ipa_of(base) is None:
            reading = orthography.ipa_of(base.lower()) or _reading(base.lower())
            if reading and Orthography(ipa=((base, reading),)).ipa_of(letter):
                found[base] = reading
    return found


def _reading(letter: str) -> str | None:
    with suppress(EarmarkError):
        phones = () if letter in _DOUBTFUL else phones_of(letter)
        marks = set(filter(is_mark, decomposed(letter))) - {"\u0361"}
        # Of the marks, only a vowel's tilde means in an alphabet what it means in the IPA.
        if len(phones) == 1 and marks <= ({"\u0303"} if "vowel" in phones[0].classes else set()):
            return phones[0].symbol
    return None
