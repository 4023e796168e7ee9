"""A short, seeded run. tests/benchmarks/fuzzing.py is the long one, with caps on time and memory."""

import pytest

from tests.fuzzing.harness import PARSERS, Fuzzer

_SLOW = {"audio": 20, "speech model": 30, "label model": 30}


@pytest.mark.parametrize("name", PARSERS)
def test_damaged_input_gives_a_result_or_a_clear_error(name, tmp_path):
    fuzzer = Fuzzer(name, tmp_path)
    assert all(fuzzer.read(fuzzer.place(seed)) for seed in fuzzer.seeds)
    trials = range(_SLOW.get(name, 60))
    accepted = [number for number in trials if fuzzer.read(fuzzer.place(fuzzer.files(number)))]
    assert 0 < len(accepted) < len(trials)
    if fuzzer.parser.exports is not None:
        report = fuzzer.round_trip(fuzzer.place(fuzzer.files(accepted[0])))
        assert report.files or report.problems
