import pytest

from earmark.corpus.orthography import Orthography
from earmark.errors import EarmarkError
from earmark.loop.aligning import symbols_of
from earmark.loop.labels.patterns import count_matches, parse_pattern
from tests.factories import add_items, answer

ORTHOGRAPHY = Orthography(("ng",), merged=(("ε", "ɛ"),), ipa=(("ng", "ŋ"),))
TEXT = "Bána, tanga [laughs] mpεsa [unclear] na šaa"


def marked(pattern, text=TEXT):
    symbols = symbols_of(ORTHOGRAPHY, text)
    for match in parse_pattern(pattern, ORTHOGRAPHY).find(symbols):
        symbols[match[0]] = "<" + symbols[match[0]]
        symbols[match[-1]] += ">"
    return " ".join(word for word in "".join(symbols).split() if "<" in word)


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("a / _ N", "B<á>na t<a>nga"),
        ("/a/ / ___[+nasal]", "B<á>na t<a>nga"),
        ("a/_n", "B<á>na"),
        ("á", "B<á>na"),
        ("a\u0301", "B<á>na"),
        ("a / _ # N", "tang<a>"),
        ("a / {m, ng} _ #", "tang<a>"),
        ("C / # _ C", "<m>pɛsa"),
        ("ε", "mp<ɛ>sa"),
        ("s", "mpɛ<s>a"),
        ("[voiceless stop] / _ V", "<t>anga m<p>ɛsa"),
        ("[stop -voiced] / N _", "m<p>ɛsa"),
        ("aa", "š<aa>"),
        ('"B"', "<B>ána"),
    ],
)
def test_environments(pattern, expected):
    assert marked(pattern) == expected


def test_no_pattern_is_every_letter_and_quotes_make_a_capital_a_letter():
    assert marked(" ", "aN [?] ng") == "<a><N> <ng>"
    assert marked('"N"', "aNm") == "a<N>m"


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("a / N", "place with _"),
        ("a _ N", "then a /"),
        ("/ _ N", "Name the sound"),
        ("a / _ N _", "one / and one _"),
        ("a / _ [nasel]", r"did you mean \[nasal\]"),
        ("a / _ [nasal", r"The \[ in the pattern"),
        ("a / _ {mn}", "spaces between"),
        ("a / _ {}", "is empty"),
        ("# a", "no sound"),
    ],
)
def test_typos_are_explained(pattern, message):
    with pytest.raises(EarmarkError, match=message):
        parse_pattern(pattern)


def test_letters_in_no_class_are_named():
    pattern = parse_pattern("a / _ C", ORTHOGRAPHY)
    assert pattern.find(symbols_of(ORTHOGRAPHY, "aж anga")) == [range(4, 5)]
    assert pattern.warnings() == [
        "These letters have no IPA value, so V, C and the like never match them: “ж”. "
        "Give them values under Edit ▸ Orthography and font."
    ]


def test_counting_needs_no_model(project):
    for item, text in zip(add_items(project, 4), ["ana ama", "ana ama", "ata"], strict=False):
        answer(project, item.id, text)
    assert count_matches(project.folder, "a / _ N") == 4
