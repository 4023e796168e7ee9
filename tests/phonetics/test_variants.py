import random
from itertools import combinations, islice, product

import pytest

from earmark.corpus.orthography import Orthography
from earmark.phonetics.gestures import LIPS, TIP, VELUM, Score
from earmark.phonetics.patterns import audible, followed, sound_of, written
from earmark.phonetics.phones import SEGMENTS, phones_of
from earmark.phonetics.pronouncing import NoValueError, Pronouncer
from earmark.phonetics.variants import MOST_SWAPS, variants

VALUES = {letter: letter for letter in "abdikmnoptus"} | {"y": "j", "ny": "ɲ", "mb": "ᵐb", "-": "", "x": "ks"}
SPELLING = Orthography(multigraphs=("ny", "mb"), ipa=tuple(VALUES.items()))


def score_of(ipa):
    return Score([segment for phone in phones_of(ipa) for segment in phone.segments])


def said(symbols):
    return "".join(symbol for _, symbol in symbols)


def nearest(ipa, most=200):
    return {said(each.written): each for each in islice(variants(score_of(ipa)), most)}


def edges_of(score):
    return [(at, articulator) for at, each in enumerate(score.edges) for articulator in each]


def swaps(times):
    """Pair by pair. `times` has each edge's place in the new order; its boundary is its place in the old."""

    def sign(number):
        return (number > 0) - (number < 0)

    return sum(abs(sign(a[0] - b[0]) - sign(times[a] - times[b])) for a, b in combinations(times, 2)) / 2


def heard(score, patterns):
    sounds = (sound_of(score.postures, patterns[0]),)
    for pattern in patterns[1:]:
        sounds = followed(sounds, score.postures, pattern, sound_of(score.postures, pattern))
    return said(written(audible(sounds, score.postures), score))


def orders(rows):
    """Every order, with ties, that keeps each articulator's edges in theirs."""
    if not any(rows):
        yield []
    for moves in product(*[(0, 1)[: len(row) + 1] for row in rows]):
        if any(moves):
            block = [row[0] for row, move in zip(rows, moves, strict=True) if move]
            for rest in orders([row[move:] for row, move in zip(rows, moves, strict=True)]):
                yield [block, *rest]


def brute_force(score):
    edges, costs = edges_of(score), {}
    for blocks in orders([[edge for edge in edges if edge[1] == row] for row in range(5)]):
        times, patterns, episode, allowed = {}, [(0,) * 5], {}, True
        for time, block in enumerate(blocks):
            for each in (times, episode):
                each.update(dict.fromkeys(block, time))
            patterns.append(
                tuple(max((at + 1 for at, a in times if a == row), default=0) for row in range(5))
            )
            if set(times) == {edge for edge in edges if edge[0] <= max(times)[0]}:  # as in the dictionary
                allowed &= swaps(episode) <= MOST_SWAPS and len({at for at, _ in episode}) <= 2
                episode = {}
        if allowed:
            text = heard(score, patterns)
            costs[text] = min(costs.get(text, 99), swaps(times))
    return costs


def shifted(ipa, variant):
    """The gestures of the dictionary form and of the variant, which must be the same ones."""
    score, found = score_of(ipa), nearest(ipa)
    usual, own = (score.gestures(found[each].patterns) for each in (ipa, variant))
    assert [(g.articulator, g.target, g.segment) for g in usual] == [
        (g.articulator, g.target, g.segment) for g in own
    ]
    return [{each.articulator: each for each in gestures} for gestures in (usual, own)]


def test_np_becomes_mp_when_the_lips_close_before_the_tongue_lets_go():
    usual, own = shifted("anpa", "ampa")
    assert usual[LIPS].onset == usual[TIP].offset == usual[VELUM].offset
    assert own[LIPS].onset < min(own[TIP].offset, own[VELUM].offset)
    assert nearest("anpa")["ampa"].cost == 1.5  # it parts from three edges


def test_a_vowel_is_nasalised_when_the_velum_opens_early():
    usual, own = shifted("an", "ãn")
    assert usual[VELUM].onset == usual[TIP].onset
    assert own[VELUM].onset < own[TIP].onset


def test_warmth_gains_a_stop_when_the_velum_shuts_before_the_lips_open():
    usual, own = shifted("wɔmθ", "wɔmpθ")
    assert usual[VELUM].offset == usual[LIPS].offset
    assert own[VELUM].offset < own[LIPS].offset


def test_no_gesture_comes_from_nowhere():
    assert not [text for text in nearest("atka", 10_000) if set(text) & set("mnŋãpbs")]


@pytest.mark.parametrize("ipa", ["an", "np", "ta", "ku", "aha", "ala", "nd", "bab", "alb", "ma"])
def test_costs_match_brute_force(ipa):
    found = list(variants(score_of(ipa)))
    assert {said(each.written): each.cost for each in found} == brute_force(score_of(ipa))
    assert [each.cost for each in found] == sorted(each.cost for each in found)


def test_any_word_starts_with_itself_and_each_variant_is_the_order_that_it_claims():
    rng, phones = (
        random.Random(0),
        [*SEGMENTS, "ᵐb", "t͡s", "k͡p", "ŋ͡m", "ã", "aː", "kʷʰ", "tʼ", "ŋǃ", "n̥", "lʲ"],
    )
    for length in [1, 2, 3, 4, 5, 6, 8] * 5 + [30]:
        score = score_of(" ".join(rng.choices(phones, k=length)))
        found = list(islice(variants(score), 15))
        assert (found[0].cost, said(found[0].written)) == (
            0,
            "".join(each.symbol for each in score.segments[1:-1]),
        )
        for each in found:
            patterns = each.patterns
            times = {
                (at, row): sum(pattern[row] <= at for pattern in patterns) for at, row in edges_of(score)
            }
            assert (swaps(times), heard(score, patterns)) == (each.cost, said(each.written))


def test_variants_are_spelled_with_the_words_own_tones_and_silent_letters():
    spelled = {each.ipa: each.spelling for each in Pronouncer(SPELLING, 200).pronunciations("án-pà")}
    assert (spelled["anpa"], spelled["ampa"], spelled["ãnpa"]) == ("án-pà", "ám-pà", None)
    nasal = Orthography(ipa=(*SPELLING.ipa, ("ą", "ã")))
    assert "ą\u0301n" in Pronouncer(nasal, 50).spellings("án")


def test_a_letter_of_several_segments_stays_whole_until_one_changes():
    first, *others = Pronouncer(SPELLING, 50).pronunciations("ambax")
    assert (first.phones, first.generated) == (("a", "ᵐb", "a", "k", "s"), False)
    assert {each.spelling: each.phones for each in others}["amax"] == ("a", "m", "a", "k", "s")
    assert all(each.generated for each in others)


def test_letters_that_would_meet_as_a_multigraph_spell_nothing():
    assert {each.ipa: each.spelling for each in Pronouncer(SPELLING, 200).pronunciations("aniya")}[
        "anja"
    ] is None


def test_a_letter_without_a_value_is_named():
    with pytest.raises(NoValueError, match=r"The letters c š have no IPA value.*Orthography"):
        Pronouncer(SPELLING, 5).pronunciations("cašac")
    assert Pronouncer(SPELLING, 5).spellings("caš") == {}
    assert Pronouncer(SPELLING, 5).pronunciations("-") == []
