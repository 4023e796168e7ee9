"""The IPA chart: what a symbol and its diacritics say about how a sound is made."""

import unicodedata
from dataclasses import dataclass, replace
from functools import lru_cache

import regex

from earmark.errors import EarmarkError

# Each place's symbols, in pairs of voiceless and voiced.
_MANNERS = ("stop", "nasal", "fricative", "approximant", "trill", "tap", "lateral", "lateral fricative")
_CHART = {
    "bilabial": "pb -m ɸβ -- -ʙ -- -- --",
    "labiodental": "-- -ɱ fv -ʋ -- -ⱱ -- --",
    "dental": "-- -- θð -- -- -- -- --",
    "alveolar": "td -n sz -ɹ -r -ɾ -l ɬɮ",
    "postalveolar": "-- -- ʃʒ -- -- -- -- --",
    "alveolopalatal": "ȶȡ -ȵ ɕʑ -- -- -- -- --",
    "retroflex": "ʈɖ -ɳ ʂʐ -ɻ -- -ɽ -ɭ ꞎ-",
    "palatal": "cɟ -ɲ çʝ -j -- -- -ʎ --",
    "velar": "kɡ -ŋ xɣ -ɰ -- -- -ʟ --",
    "uvular": "qɢ -ɴ χʁ -- -ʀ -- -- --",
    "pharyngeal": "ʡ- -- ħʕ -- ʜʢ -- -- --",
    "glottal": "ʔ- -- hɦ -- -- -- -- --",
}
# Front, central and back, in pairs of unrounded and rounded.
_VOWELS = {
    "close": "iy ɨʉ ɯu",
    "near-close": "ɪʏ ᵻᵿ -ʊ",
    "close-mid": "eø ɘɵ ɤo",
    "mid": "-- ə- --",
    "open-mid": "ɛœ ɜɞ ʌɔ",
    "near-open": "æ- ɐ- --",
    "open": "aɶ -- ɑɒ",
}
_HEIGHTS = {"close": "high", "near-close": "high", "near-open": "low", "open": "low"}
_REGIONS = {
    "labial": ("bilabial", "labiodental"),
    "coronal": ("dental", "alveolar", "postalveolar", "alveolopalatal", "retroflex"),
    "dorsal": ("palatal", "velar", "uvular"),
}
# The symbols outside the two tables, as (the nearest one inside, what it adds).
_OTHERS = {
    "w": ("ɰ", "round labial"),
    "ʍ": ("x", "round labial"),
    "ɥ": ("j", "round labial"),
    "ɧ": ("ʃ", "velarised"),
    "ɫ": ("l", "velarised"),
    "ɺ": ("ɾ", "lateral"),
    "ɚ": ("ə", "rhotic"),
    "ɝ": ("ɜ", "rhotic"),
    **{symbol: (plain, "implosive") for symbol, plain in zip("ɓɗᶑʄɠʛ", "bdɖɟɡɢ", strict=True)},
    **{symbol: (plain, "click") for symbol, plain in zip("ʘǀǃǂ", "pttt", strict=True)},
    "ǁ": ("t", "click lateral"),
}
_MARKS = {
    "\u0303": "nasalised",
    "ː": "long",
    "ˑ": "long",
    "ʰ": "aspirated",
    "ʱ": "breathy",
    "\u0324": "breathy",
    "\u0330": "creaky",
    "ˀ": "creaky",
    "ʼ": "ejective",
    "ʷ": "round",
    "ʲ": "palatalised",
    "ˠ": "velarised",
    "\u0334": "velarised",
    "ˤ": "pharyngealised",
    "˞": "rhotic",
    "\u0329": "syllabic",
    "\u030d": "syllabic",
}
# What keyboards and older descriptions write for the chart's symbols.
_SPELLED = str.maketrans(
    dict(zip("gεǝɩɷγφ:'’!|", "ɡɛəɪʊɣɸːʼʼǃǀ", strict=True))
    | {"ʦ": "t͡s", "ʣ": "d͡z", "ʧ": "t͡ʃ", "ʤ": "d͡ʒ", "ʨ": "t͡ɕ", "ʥ": "d͡ʑ", "\u035c": "\u0361"}
    | dict.fromkeys("/[]ˈˌ.‿", " ")
)
_RAISED_NASALS = dict(zip("ᵐᶬⁿᶯᶮᵑᶰ", "mɱnɳɲŋɴ", strict=True))
_TIE = "\u0361"
# A raised nasal belongs to the symbol after it, if there is one, and is otherwise a release.
_SYMBOL = regex.compile(
    rf"(?P<raised>[{''.join(_RAISED_NASALS)}])?(?P<base>c\u0327|\S)"
    r"(?P<marks>(?:[\p{M}ːˑʰʱˀʼʷʲˠˤ˞ˡ˥-˩ꜛꜜ¹²³⁴⁵]|ⁿ(?!\p{L}))*)"
)

CLASS_NAMES = (
    *("vowel", "consonant", "nasal", "stop", "fricative", "affricate", "approximant", "lateral", "trill"),
    *("tap", "obstruent", "sonorant", "voiced", "voiceless", "high", "mid", "low", "front", "central"),
    *("back", "round", "unrounded", "diphthong", *_REGIONS, *_CHART, "prenasalised", "implosive", "click"),
    *(name for name in dict.fromkeys(_MARKS.values()) if name != "round"),
)


@dataclass(frozen=True)
class Segment:
    """A stretch with one posture of the mouth. An affricate has two, and so has a prenasalised stop."""

    base: str
    marks: str
    manner: str  # of the chart's, or "vowel"
    place: str  # of the chart's, or a vowel's height and backness
    voiced: bool
    more: frozenset[str] = frozenset()  # other classes
    second_place: str = ""  # of a double stop

    @property
    def symbol(self) -> str:
        return unicodedata.normalize("NFC", self.base + self.marks)

    @property
    def classes(self) -> frozenset[str]:
        found = {*self.more, *self.manner.split(), "voiced" if self.voiced else "voiceless"}
        found.add("obstruent" if found & {"stop", "fricative"} else "sonorant")
        if self.manner == "vowel":
            height, backness = self.place.split()
            return frozenset({*found, _HEIGHTS.get(height, "mid"), backness})
        places = {self.place, self.second_place} - {""}
        found |= {region for region, its in _REGIONS.items() if places.intersection(its)}
        return frozenset({*found, *places, "consonant", *["approximant"] * (self.manner == "lateral")})


@dataclass(frozen=True)
class Phone:
    symbol: str
    segments: tuple[Segment, ...]

    @property
    def classes(self) -> frozenset[str]:
        manners = [segment.manner for segment in self.segments]
        found = set(self.segments[-1].classes)
        if len(manners) > 1 and manners[0] == "nasal":
            found = found - {"sonorant"} | {"nasal", "prenasalised"}
        if "stop" in manners[:-1]:
            found = found - {"fricative"} | {"affricate"}
        return frozenset(found)


def _chart() -> dict[str, Segment]:
    chart: dict[str, Segment] = {}
    for place, line in _CHART.items():
        for manner, pair in zip(_MANNERS, line.split(), strict=True):
            chart |= {base: Segment(base, "", manner, place, bool(at)) for at, base in enumerate(pair)}
    for height, line in _VOWELS.items():
        for backness, pair in zip(("front", "central", "back"), line.split(), strict=True):
            for base, lips in zip(pair, ("unrounded", "round"), strict=True):
                chart[base] = Segment(base, "", "vowel", f"{height} {backness}", True, frozenset({lips}))
    del chart["-"]
    for base, (plain, more) in _OTHERS.items():
        chart[base] = replace(chart[plain], base=base, more=chart[plain].more.union(more.split()))
    chart["ǀ"], chart["ǂ"] = replace(chart["ǀ"], place="dental"), replace(chart["ǂ"], place="postalveolar")
    return chart


SEGMENTS = _chart()


@lru_cache(maxsize=4096)
def phones_of(ipa: str) -> tuple[Phone, ...]:
    """The phones in one letter's value. There ts, kp and mb are one phone each, unless a space parts them."""
    phones: list[Phone] = []
    for run in unicodedata.normalize("NFD", ipa).translate(_SPELLED).split():
        groups: list[list[Segment]] = []
        written: list[str] = []
        for found in _SYMBOL.finditer(run):
            segment = _segment(found["base"], found["marks"].replace(_TIE, ""), ipa)
            if found["raised"]:
                groups.append([SEGMENTS[_RAISED_NASALS[found["raised"]]], segment])
            elif groups and _joins(groups[-1][-1], segment, tied=_TIE in written[-1][-2:]):
                groups[-1][-1:] = _joined(groups[-1][-1], segment)
                written[-1] += found[0]
                continue
            else:
                groups.append([segment])
            written.append(found[0])
        for text, group in zip(written, groups, strict=True):
            phones.append(Phone(unicodedata.normalize("NFC", text), tuple(group)))
    return tuple(phones)


def classes_of(ipa: str) -> frozenset[str]:
    """Those of CLASS_NAMES that it belongs to. Of several phones, such as ks or ai, the ones they share."""
    each = [phone.classes for phone in phones_of(ipa)]
    shared = frozenset.intersection(*each) if each else frozenset()
    return shared | {"diphthong"} if "vowel" in shared and len(set(each)) > 1 else shared


def _segment(base: str, marks: str, value: str) -> Segment:
    base = unicodedata.normalize("NFC", base)
    if base not in SEGMENTS:
        raise EarmarkError(f"“{value}” is not IPA: the chart has no sound written {base}.")
    plain = SEGMENTS[base]
    more = plain.more.union(_MARKS[mark] for mark in marks if mark in _MARKS)
    voiced = "\u032c" in marks or (plain.voiced and not {"\u0325", "\u030a"}.intersection(marks))
    place = "dental" if "\u032a" in marks and plain.place == "alveolar" else plain.place
    lips = {"unrounded"} if "round" in more else set()
    return replace(plain, marks=marks, place=place, voiced=voiced, more=more - lips)


def _joins(first: Segment, second: Segment, tied: bool) -> bool:
    if first.manner not in ("stop", "nasal") or second.manner == "vowel":
        return False
    if tied or "click" in second.more or _double(first, second):
        return True
    if first.manner == "nasal":
        return "obstruent" in second.classes and second.place != "glottal" and "syllabic" not in first.more
    return "fricative" in second.classes and bool(first.classes & second.classes & set(_REGIONS))


def _double(first: Segment, second: Segment) -> bool:
    return (first.manner, first.place, second.place) == (second.manner, "velar", "bilabial")


def _joined(first: Segment, second: Segment) -> list[Segment]:
    if first.manner != second.manner and "click" not in second.more:
        return [first, second]
    more = second.more | ({"nasalised"} if first.manner != second.manner else set())
    base = first.symbol + _TIE + second.base
    return [replace(second, base=base, voiced=first.voiced, more=more, second_place=first.place)]
