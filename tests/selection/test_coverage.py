import random
from collections import Counter
from dataclasses import replace
from statistics import median

import pytest

from earmark.corpus.records import Item
from earmark.selection import coverage
from earmark.selection.pool import Pool, Prediction
from earmark.selection.strategies import choice, rank

SENTENCE = "bana mwese kala itswa obosi ngolo wa la adi posa ilenge tsina yeba dzoo okondzi"


def pool_of(drafts, labelled=(), speakers=None):
    """`drafts` maps a name to a text and the confidence of all its words."""
    items = [Item(name, "tape", 0, 3, speaker=(speakers or {}).get(name, "a")) for name in drafts]
    guesses = {name: Prediction(text, [sure] * len(text.split())) for name, (text, sure) in drafts.items()}
    return Pool(items, guesses, [(Item("done", "tape", 0, 3, speaker="a"), text) for text in labelled])


def speech(count, seed=0):
    rng = random.Random(seed)
    return {f"i{n}": (" ".join(rng.sample(SENTENCE.split(), 4)), rng.uniform(0.6, 0.9)) for n in range(count)}


def order(pool):
    return [pick.item.id for pick in rank(choice("gain"), pool)]


def sequences(item, text):
    padded = f" {text} "
    runs = {padded[at : at + n] for n in coverage._ORDERS for at in range(len(padded) - n + 1)}
    return runs | {("speaker", item.speaker)}


def brute_force(pool):
    held = {item.id: sequences(item, pool.predictions[item.id].value) for item in pool.items}
    sharers = Counter(one for own in held.values() for one in own)
    seen = Counter(one for item, text in pool.labelled for one in sequences(item, text))
    cost = dict(zip(held, coverage._costs([(i, pool.predictions[i.id]) for i in pool.items]), strict=True))

    def gain(passage, welcome):
        total, now = 0.0, seen.copy()
        for name in passage:
            draft = pool.predictions[name]
            for one in held[name]:
                sure = isinstance(one, tuple) or one == " "
                worth = coverage._SURE_WORTH + (0 if sure else 1 - draft.confidences[0])
                total += worth * (sharers[one] - 1) ** coverage._SHARING / (1 + now[one]) ** coverage._FADING
                if (isinstance(one, tuple) or len(one) == 1) and sharers[one] > 1 and not now[one]:
                    total += welcome
            now.update(held[name])
        return total

    usual = median(gain([name], 0) for name in held)
    left = [[item.id for item, _ in passage] for passage in pool.drafted()]
    while left:
        left.remove(best := max(left, key=lambda own: gain(own, usual) / sum(cost[name] for name in own)))
        seen.update(one for name in best for one in held[name])
        yield from best


@pytest.mark.parametrize("together", [1, 3])
@pytest.mark.parametrize("seed", range(3))
def test_the_order_is_that_of_brute_force_greedy(seed, together):
    drafts = speech(24, seed)
    pool = pool_of(drafts, ["bana kala wa", "posa"], {name: "abc"[len(name) % 3] for name in drafts})
    pool = replace(pool, passage={name: str(at // together) for at, name in enumerate(drafts)})
    assert order(pool) == list(brute_force(pool))


def test_a_near_duplicate_of_a_pick_or_a_transcript_falls_back():
    drafts = speech(30)
    first = order(pool_of(drafts))[0]
    text, sure = drafts[first]
    twins = order(pool_of(drafts | {"twin": (f"{text} wa", sure)}))
    assert min(twins.index(first), twins.index("twin")) == 0
    assert max(twins.index(first), twins.index("twin")) > 5
    assert order(pool_of(drafts, [text])).index(first) > 5


@pytest.mark.parametrize("seed", [0, 1, 2, 5])
def test_unseen_letters_and_speakers_come_early(seed):
    drafts = {name: (text, 0.8) for name, (text, _) in speech(30, seed).items()}
    known = [text for text, _ in speech(20, 100).values()]
    clicks = {name: (f"{drafts[name][0]} ǂa", 0.8) for name in ("i27", "i28", "i29")}
    assert order(pool_of(drafts | clicks, [*known, "ǂa", "ǂa", "ǂa"]))[0] not in clicks
    assert order(pool_of(drafts | clicks, known))[0] in clicks
    newcomer = dict.fromkeys(("i27", "i28", "i29"), "b")
    assert order(pool_of(drafts, known))[0] not in newcomer
    first = next(rank(choice("gain"), pool_of(drafts, known, newcomer)))
    assert first.item.id in newcomer
    assert "a new speaker" in first.reason


def test_noise_other_languages_and_silence_come_last():
    odd = {f"foreign{n}": ("quick brown fox jumps", 0.1) for n in range(6)} | {"noise": ("h hh", 0.2)}
    hard = {"hard": ("bana itswa okondzi", 0.1)}
    pool = pool_of({"silent": ("", 0)} | odd | hard | speech(30), [SENTENCE])
    picks = list(rank(choice("gain"), replace(pool, items=[*pool.items, Item("undrafted", "tape", 0, 3)])))
    assert picks[0].item.id == "hard"
    assert [picks[-9].item.id, picks[-1].item.id] == ["undrafted", "silent"]
    assert {pick.item.id for pick in picks[-8:-1]} == odd.keys()
    assert {pick.item.id for pick in picks if pick.reason == coverage.STRAY_REASON} == odd.keys()


def test_the_reasons_are_true():
    drafts = speech(30)
    pool = pool_of(drafts, ["bana kala"], {"i3": "b", "i4": "b", "i5": ""})
    seen = Counter(sequences(*pool.labelled[0]))
    for pick in rank(choice("gain"), pool):
        text, sure = drafts[pick.item.id]
        own = sequences(pick.item, text)
        rare = sum(isinstance(one, str) and len(one) == 2 and seen[one] < 2 for one in own)
        new = sum(len(one) == 4 and not seen[one] for one in own)
        assert pick.reason.startswith("4 unsure words" if sure < 0.7 else "No unsure words")
        assert ("new speaker" in pick.reason) == (pick.item.speaker == "b" and not seen["speaker", "b"])
        assert (f" {rare} rare letter pair" in pick.reason) == bool(rare)
        assert (f" {new} new letter sequence" in pick.reason) == bool(new and not rare)
        seen.update(own)


def test_a_large_pool_is_ranked_in_samples_and_no_transcript_is_overlooked(monkeypatch):
    monkeypatch.setattr(coverage, "_SAMPLE_LETTERS", 500)
    monkeypatch.setattr(coverage, "_GREEDY_PICKS", 5)
    drafts = speech(90)
    pool = pool_of(drafts | {"noise": ("hhh hh", 0.1)}, [text for text, _ in drafts.values()])
    picks = list(rank(choice("gain"), pool))
    assert sorted(pick.item.id for pick in picks[:-1]) == sorted(drafts)
    assert not any("new" in pick.reason for pick in picks)


def test_lattices_with_no_times_and_no_transcripts_are_ranked():
    pool = pool_of(speech(10) | {"short": ("a", 0.9)})
    assert order(replace(pool, items=[Item(item.id) for item in pool.items])) == order(pool)
    assert order(pool_of({"alone": ("a", 0.0)})) == ["alone"]
