import subprocess
import sys

from earmark.lattice.network import ConfusionNetwork, Slot, Word

NETWORK = ConfusionNetwork(
    (
        Slot(0.0, 1.5, (("wá", 0.5), ("wa", 0.3), ("", 0.2))),
        Slot(0.5, 0.75, (("", 0.99), ("a", 0.01))),
        Slot(1.0, 2.0, (('"ω\n', 0.125), ("o", 0.11))),
    )
)


def test_consensus_skips_empty_words_and_shares_overlaps():
    assert NETWORK.words() == [Word("wá", 0.0, 1.25, 0.5), Word('"ω\n', 1.25, 2.0, 0.125)]
    assert NETWORK.text == 'wá "ω\n'


def test_pruning_keeps_the_consensus():
    pruned = NETWORK.pruned(0.15, 2)
    assert [len(slot.alternatives) for slot in pruned.slots] == [2, 1]
    assert pruned.words() == NETWORK.words()


def test_pruning_keeps_an_unlikely_chosen_word():
    network = ConfusionNetwork((Slot(0, 1, (("", 0.5), ("a", 0.3), ("b", 0.15), ("c", 0.05)), 3),))
    assert network.pruned(0.1, 2).slots == (Slot(0, 1, (("", 0.5), ("c", 0.05)), 1),)
    assert network.pruned(0.9, 9).words() == [Word("c", 0, 1, 0.05)]


def test_json_round_trip():
    network = ConfusionNetwork((*NETWORK.slots, Slot(None, None, (("x", 0.6), ("y", 0.4)), 1)))
    assert ConfusionNetwork.from_json(network.to_json()) == network


def test_import_leaves_numba_alone():
    code = "import sys, earmark.lattice.network; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
