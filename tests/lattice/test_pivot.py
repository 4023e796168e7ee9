from collections import Counter

import pytest

from earmark.lattice.graph import Lattice, Scales
from earmark.lattice.pivot import align
from earmark.lattice.posteriors import arc_posteriors, best_path
from tests.lattice.graphs import lattice_of, paths, random_lattice


def rounded(network):
    return [[(word, round(mass, 3)) for word, mass in slot.alternatives] for slot in network.slots]


def accepts(network, words):
    matched = {0}
    for slot in network.slots:
        rivals = dict(slot.alternatives)
        moved = {n + 1 for n in matched if n < len(words) and words[n] in rivals}
        matched = moved | matched if "" in rivals else moved
    return len(words) in matched


@pytest.mark.parametrize("pivot", ["best", "longest", "random"])
@pytest.mark.parametrize("use_times", [True, False])
def test_mass_and_paths_are_kept(pivot, use_times):
    scales = Scales(0.5, 0.3)
    for seed in range(150):
        lattice = random_lattice(seed)
        network = align(lattice, scales, pivot, use_times, seed)
        expected, found = Counter(), Counter()
        for word, mass in zip(lattice.word, arc_posteriors(lattice, scales), strict=True):
            expected[lattice.words[word]] += mass
        for slot in network.slots:
            masses = [mass for _, mass in slot.alternatives]
            assert sum(masses) == pytest.approx(1)
            assert masses == sorted(masses, reverse=True)
            assert len(dict(slot.alternatives)) == len(masses)
            found.update(dict(slot.alternatives))
        del expected[""], found[""]
        assert dict(found) == pytest.approx(dict(expected))
        assert all(accepts(network, lattice.text(path).split()) for path in paths(lattice))
        edges = [time for word in network.words() for time in (word.start, word.end)]
        assert edges == sorted(edges)


def test_the_transcript_can_be_the_pivot():
    for seed in range(150):
        lattice = random_lattice(seed)
        network = align(lattice, Scales(0.2, 0.2), choose_pivot=True)
        assert network.text == lattice.text(best_path(lattice, Scales()))
        assert rounded(network) == rounded(align(lattice, Scales(0.2, 0.2)))
        longest = align(lattice, Scales(), "longest", choose_pivot=True)
        assert len(longest.words()) == max(len(lattice.text(path).split()) for path in paths(lattice))


def test_consensus_can_beat_the_best_path():
    arcs = [
        (0, 1, "a", 0.4),
        (1, 4, "b", 1),
        (0, 2, "c", 0.3),
        (2, 4, "d", 1),
        (0, 3, "c", 0.3),
        (3, 4, "b", 1),
    ]
    network = align(lattice_of(arcs, [0, 1, 0.8, 0.9, 2]), Scales())
    assert rounded(network) == [[("c", 0.6), ("a", 0.4)], [("b", 0.7), ("d", 0.3)]]
    assert network.slots[0].end == pytest.approx(0.85)


def test_two_words_under_one_get_a_slot_each():
    network = align(lattice_of([(0, 2, "a", 0.7), (0, 1, "b", 0.3), (1, 2, "c", 1)], [0, 0.6, 1]), Scales())
    assert rounded(network) == [[("a", 0.7), ("b", 0.3)], [("", 0.7), ("c", 0.3)]]


def test_an_unlikely_arc_does_not_displace_a_likely_one():
    arcs = [(0, 2, "a", 0.6), (0, 1, "", 0.395), (0, 1, "b", 0.005), (1, 2, "a", 1)]
    assert align(lattice_of(arcs, [0, 0.1, 1]), Scales()).words()[0].confidence == pytest.approx(1)


def test_a_word_in_a_pause_takes_no_neighbours_slot():
    arcs = [(0, 1, "a", 0.8), (1, 3, "", 1), (0, 2, "", 0.2), (2, 3, "b", 1)]
    network = align(lattice_of(arcs, [0, 1, 4, 5]), Scales())
    assert rounded(network) == [[("a", 0.8), ("", 0.2)], [("", 0.8), ("b", 0.2)]]


def test_without_times_words_are_matched_by_place():
    network = align(
        lattice_of([(0, 1, "a", 0.6), (1, 3, "b", 1), (0, 2, "c", 0.4), (2, 3, "b", 1)]), Scales()
    )
    assert rounded(network) == [[("a", 0.6), ("c", 0.4)], [("b", 1)]]
    assert {(word.start, word.end) for word in network.words()} == {(None, None)}


def test_a_lattice_without_arcs_has_no_slots():
    assert align(Lattice.from_arcs([""], [], [], [], [], [], start=0, final=0), Scales()).slots == ()
