import pytest

from earmark.errors import EarmarkError
from earmark.phonetics.phones import CLASS_NAMES, SEGMENTS, classes_of, phones_of


@pytest.mark.parametrize(
    ("ipa", "has", "lacks"),
    [
        ("u", "vowel high back round voiced", "consonant unrounded"),
        ("ɛ̃́ː", "vowel mid front nasalised long", "nasal"),
        ("a˥˩", "vowel low", "long"),
        ("ai", "vowel diphthong", "high low"),
        ("m̥", "nasal labial voiceless sonorant", "stop voiced"),
        ("g", "stop velar dorsal voiced", "nasal"),
        ("ç", "fricative palatal", "stop"),
        ("t̪ʰ", "stop dental coronal aspirated", "alveolar"),
        ("t͡ʃ", "affricate postalveolar voiceless", "fricative stop"),
        ("ʤ", "affricate voiced", "fricative"),
        ("ᵐb", "nasal prenasalised stop voiced", "sonorant"),
        ("ndz", "prenasalised affricate", "fricative"),
        ("kp", "stop labial velar", "affricate"),
        ("ɗ", "implosive stop voiced", "click"),
        ("k'", "ejective voiceless", "voiced"),
        ("ŋǃ", "click nasalised", "prenasalised"),
        ("/w/", "approximant labial velar round", "vowel"),
        ("l", "lateral approximant", "fricative"),
        ("ks", "consonant voiceless", "stop fricative affricate"),
    ],
)
def test_classes(ipa, has, lacks):
    assert set(has.split()) <= classes_of(ipa) <= set(CLASS_NAMES)
    assert classes_of(ipa).isdisjoint(lacks.split())


def test_every_symbol_is_a_vowel_or_a_consonant_in_named_classes():
    for symbol in SEGMENTS:
        assert len(classes_of(symbol) & {"vowel", "consonant"}) == 1
        assert classes_of(symbol) <= set(CLASS_NAMES)
    assert len(set(CLASS_NAMES)) == len(CLASS_NAMES)


def test_a_space_parts_what_would_be_one_phone():
    assert [len(phones_of(ipa)) for ipa in ("ts", "t s", "ŋɡb", "")] == [1, 2, 1, 0]


@pytest.mark.parametrize("text", ["N", "3", "ʰ", "\u0301", "ж"])
def test_what_is_not_ipa_is_named(text):
    with pytest.raises(EarmarkError, match=f"no sound written {text}"):
        classes_of(text)
