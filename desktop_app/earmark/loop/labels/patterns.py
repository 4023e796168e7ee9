"""A phonologist's environment, such as `a / _ N`, and where it occurs in a string of letters."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from unicodedata import normalize

import regex

from earmark.corpus.orthography import Orthography, decomposed, tone_marks
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Item, Kind
from earmark.errors import EarmarkError
from earmark.loop.aligning import EDGE, GAP, symbols_of
from earmark.loop.settings import settings_of
from earmark.phonetics.phones import CLASS_NAMES, classes_of

_SHORTHANDS = {"V": "vowel", "C": "consonant", "N": "nasal"}
_TOKEN = regex.compile(r'\[[^\[\]]*\]|\{[^{}]*\}|["“”][^"“”]+["“”]|[#/]|_+|[^\s\[\]{}"“”#/_]+|\S')
_EXAMPLE = "as in a / _ N"
_MISLEADING = frozenset("cjqxy")  # few orthographies use these as the IPA does
_TONELESS = "bcdfghjkpqstvxzʒ"  # on these an accent makes another letter, as in š


@dataclass(frozen=True)
class _Element:
    """What may stand in one place: any of the letters, or a sound that fits any of the bundles."""

    letters: frozenset[str] = frozenset()
    bundles: tuple[tuple[tuple[str, bool], ...], ...] = ()  # each class, and whether it must be had


@dataclass(frozen=True)
class Pattern:
    orthography: Orthography
    left: tuple[_Element, ...] = ()
    target: tuple[_Element, ...] = (_Element(bundles=((),)),)  # any letter
    right: tuple[_Element, ...] = ()
    _fitting: dict[str, list[bool]] = field(default_factory=dict, compare=False)  # by symbol, then element

    def find(self, symbols: Sequence[str]) -> list[range]:
        """Where its targets are, without overlaps. The symbols are as `symbols_of` gives them."""
        elements = (*self.left, *self.target, *self.right)
        for symbol in set(symbols) - self._fitting.keys():
            self._fitting[symbol] = [self._fits(element, symbol) for element in elements]
        rows = [self._fitting[symbol] for symbol in symbols]
        starts: Iterable[int] = range(len(rows) - len(elements) + 1)
        for offset in range(len(elements)):
            starts = [at for at in starts if rows[at + offset][offset]]
        found: list[range] = []
        for first in (at + len(self.left) for at in starts):
            if not found or first >= found[-1].stop:
                found.append(range(first, first + len(self.target)))
        return found

    def warnings(self) -> list[str]:
        """About the letters that it has been tried on, and whose classes are in doubt."""
        if not any(any(one.bundles) for one in (*self.left, *self.target, *self.right)):
            return []
        lacking = [one for one in self._fitting.keys() - {EDGE, GAP} if self.orthography.ipa_of(one) is None]
        groups = {
            "V, C and the like never match them": [one for one in lacking if not self._classes(one)],
            "they are read as in the IPA, which may not be your use": _MISLEADING.intersection(lacking),
        }
        return [
            f"These letters have no IPA value, so {what}: {' '.join(f'“{one}”' for one in sorted(letters))}. "
            "Give them values under Edit ▸ Orthography and font."
            for what, letters in groups.items()
            if letters
        ]

    def _fits(self, element: _Element, symbol: str) -> bool:
        if symbol in (EDGE, GAP):
            return symbol in element.letters
        if symbol in element.letters or without_tones(symbol) in element.letters or () in element.bundles:
            return True
        classes = self._classes(symbol) if element.bundles else frozenset()
        return bool(classes) and any(
            all((name in classes) == had for name, had in bundle) for bundle in element.bundles
        )

    def _classes(self, letter: str) -> frozenset[str]:
        """A letter that has been given no value is read as IPA itself."""
        ipa = self.orthography.ipa_of(letter)
        try:
            return classes_of(letter.lower() if ipa is None else ipa)
        except EarmarkError:
            return frozenset()


def parse_pattern(text: str, orthography: Orthography | None = None) -> Pattern:
    """An empty one matches every letter."""
    orthography = orthography or Orthography()
    # The target may be written between slashes, as a phoneme.
    tokens = _TOKEN.findall(regex.sub(r"^\s*/([^/_]+)/", r"\1 ", normalize("NFC", text)))
    tokens = ["_" if token.startswith("_") else token for token in tokens]
    if not tokens:
        return Pattern(orthography)
    if tokens.count("/") > 1 or tokens.count("_") > 1:
        raise EarmarkError(f"A pattern has one / and one _, {_EXAMPLE}.")
    if "/" not in tokens:
        if "_" in tokens:
            raise EarmarkError(f"Put the sound first, then a / before its surroundings, {_EXAMPLE}.")
        tokens += ["/", "_"]
    slash = tokens.index("/")
    if "_" not in tokens[slash:]:
        raise EarmarkError(f"After the /, mark the sound's own place with _, {_EXAMPLE}.")
    if not slash:
        raise EarmarkError(f"Name the sound before the /, {_EXAMPLE}.")
    if "#" in tokens[:slash]:
        raise EarmarkError("The edge of a word is no sound, so put # after the /, as in a / _ #.")
    place = tokens.index("_")
    left, target, right = (
        tuple(element for token in part for element in _elements(token, orthography))
        for part in (tokens[slash + 1 : place], tokens[:slash], tokens[place + 1 :])
    )
    return Pattern(orthography, left, target, right)


def count_matches(folder: Path, pattern: str) -> int:
    """How often it occurs in the transcripts that have audio. Needs no model."""
    with Project(folder) as project:
        orthography = settings_of(project).orthography
        parsed = parse_pattern(pattern, orthography)
        texts = Counter(text for _, text in transcribed(project))
    return sum(len(parsed.find(symbols_of(orthography, text))) * times for text, times in texts.items())


def transcribed(project: Project) -> list[tuple[Item, str]]:
    answers = project.answers.current(TRANSCRIPT)
    spoken = (item for item in project.items.all(Kind.UTTERANCE) if item.recording and item.id in answers)
    return [(item, answers[item.id].value) for item in spoken if answers[item.id].given]


def without_tones(letter: str) -> str:
    parts = decomposed(letter)
    bases = regex.sub(r"\p{M}", "", parts)
    tones = "" if bases[-1:].lower() in _TONELESS else tone_marks(letter)
    return normalize("NFC", parts.translate(dict.fromkeys(map(ord, tones))))


def _elements(token: str, orthography: Orthography) -> list[_Element]:
    if token == "#":
        return [_Element(frozenset([EDGE]))]
    if token in tuple('[]{}"“”'):
        raise EarmarkError(f"The {token} in the pattern lacks its partner.")
    if token[0] in '"“”':
        return [_letter(token[1:-1].strip(), orthography)]
    if token[0] == "[":
        return [_Element(bundles=(_bundle(token[1:-1]),))]
    if token[0] == "{":
        return [_any_of(token[1:-1], orthography)]
    return [
        _Element(bundles=(_bundle(_SHORTHANDS[unit]),)) if unit in _SHORTHANDS else _letter(unit, orthography)
        for unit in orthography.units(token)
    ]


def _any_of(listed: str, orthography: Orthography) -> _Element:
    members = []
    for token in _TOKEN.findall(listed.replace(",", " ")):
        if token in "/_":
            raise EarmarkError(f"A list such as {{m n ŋ}} cannot hold {token}.")
        found = _elements(token, orthography)
        if len(found) > 1:
            raise EarmarkError(
                f"“{token}” is not one letter: put spaces between a list's letters, as in {{m n ŋ}},"
                " or add it to the orthography's multigraphs."
            )
        members += found
    if not members:
        raise EarmarkError("The list {} is empty; put letters in it, as in {m n ŋ}.")
    letters = frozenset(letter for one in members for letter in one.letters)
    return _Element(letters, tuple(bundle for one in members for bundle in one.bundles))


def _letter(letter: str, orthography: Orthography) -> _Element:
    """As typed, and as the orthography reads it."""
    return _Element(frozenset({letter, orthography.clean(letter)} - {GAP}))


def _bundle(listed: str) -> tuple[tuple[str, bool], ...]:
    features = regex.findall(r"(?:([-+−–])\s*)?([^-+−–,\s]+)", listed.casefold())
    if not features:
        raise EarmarkError("The brackets [] are empty; name a class in them, as in [nasal].")
    for _, name in features:
        if name not in CLASS_NAMES:
            close = get_close_matches(name, list(CLASS_NAMES), 1)
            hint = f"did you mean [{close[0]}]?" if close else f"choose from {', '.join(CLASS_NAMES)}."
            raise EarmarkError(f"There is no class of sounds called [{name}]; {hint}")
    return tuple((name, sign in ("", "+")) for sign, name in features)
