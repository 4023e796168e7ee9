from dataclasses import replace

from earmark.corpus.records import TRANSCRIPT
from earmark.loop import rounds, simulation
from earmark.loop.simulation import simulate
from earmark.progress import finish
from tests.factories import QUICK, demo_rows, demo_table


def test_the_simulator_reveals_only_what_it_selected(tmp_path, monkeypatch):
    """Each transcript carries a mark of its own, which is looked for in the project at each round."""
    rows = [replace(row, text=f"{row.text} <{n}>") for n, row in enumerate(demo_rows()[:50])]
    pool, test = demo_table(tmp_path / "pool.tsv", rows[:40]), demo_table(tmp_path / "test.tsv", rows[40:])
    train, seen = rounds.Round.train, []

    def spying(work):
        stored = (work.project.folder / "project.sqlite").read_bytes()
        revealed = {answer.value for answer in work.project.answers.current(TRANSCRIPT).values()}
        assert {row.text for n, row in enumerate(rows) if f"<{n}>".encode() in stored} == revealed
        seen.append(revealed)
        return train(work)

    monkeypatch.setattr(rounds.Round, "train", spying)
    monkeypatch.setattr(simulation, "_FIRST_MINUTES", 0.4)
    points = finish(simulate(pool, test, [0.4, 0.8], QUICK)).points
    assert 0 < len(seen[0]) < len(seen[-1]) < 40
    assert seen[-1] <= {row.text for row in rows[:40]}
    assert [0.3 < points[0].minutes <= 0.4, 0.7 < points[1].minutes <= 0.8] == [True, True]
    assert points[1].characters == sum(map(len, seen[-1]))
