"""Both label tasks through the window, with real training."""

from filelock import FileLock

from earmark.bundled import RESOURCES
from earmark.corpus.project import Project
from earmark.corpus.records import How
from earmark.formats.table import read_table
from earmark.loop.importing.run import ImportOptions, import_paths
from earmark.loop.labels.model_file import read_label_model
from earmark.progress import Progress, finish
from earmark.ui.jobs import Request
from earmark.ui.plots.saving import save_figure
from tests.ui.test_fitting_in import nameless
from tests.ui.user import Key, drawn, make_project


def label_batch(user, page, truth):
    for _ in page.hand.desk.batch():
        assert not page.hand.card.check or not page.editor.picker.guesses
        user.enter(truth(page.hand.card.item))
    user.wait(lambda: not user.window.shell.labelling.busy)
    assert not user.dialogs()


def go_to(page, check):
    waiting = [entry for entry in page.hand.desk.batch() if entry.check == check and not entry.answer]
    page.hand.open_any(waiting[0].item.id)
    return waiting[0].item.id


def test_texts_are_labelled_learned_measured_and_exported(user, tmp_path):
    rows = [
        r for r in read_table(RESOURCES / "demo" / "calls.tsv") if r.extra["label"] in ("moving", "outage")
    ]
    (table := tmp_path / "calls.tsv").write_text(
        "text\tkind\n" + "".join(f"{row.text}\t{row.extra['label']}\n" for row in rows), "utf-8"
    )
    finish(import_paths(tmp_path / "texts", [table], ImportOptions()))
    with Project(tmp_path / "texts") as project:
        task = project.label_sets.add("Call type", False, ["moving", "outage"]).task
    user.window.open_project(tmp_path / "texts")
    page, answers = user.view.labelling.page, user.view.project.answers
    assert (page.task, user.view.notices.shown) == (task, {})
    assert page.editor.words.text.text() in [row.text for row in rows]
    label_batch(user, page, lambda item: item.extra["kind"])
    assert {answer.how for answer in answers.current(task).values()} == {How.TYPED}

    accepted = go_to(page, check=False)
    assert list(page.editor.picker.guesses.values()) == sorted(page.editor.picker.guesses.values())[::-1]
    user.press(Key.Key_Return)
    corrected = go_to(page, check=False)
    user.press(Key.Key_Down)
    user.press(Key.Key_Return)
    check = go_to(page, check=True)
    user.press(Key.Key_Return)
    assert answers.get(check, task) is None
    user.enter(page.hand.card.item.extra["kind"])
    assert [answers.get(one, task).how for one in (accepted, corrected, check)] == [
        How.ACCEPTED,
        How.CORRECTED,
        How.TYPED,
    ]

    user.wait(lambda: page.progress.panel.curve.checks == 5)
    curve = page.progress.panel.curve
    assert drawn(page.progress.panel.plot)["Measured"] == [[20], [curve.current.error]]
    assert (
        f"labels wrong · 23 of {len(rows)} utterances labelled" in user.window.shell.status_bar.summary.text()
    )
    user.choose("Progress")
    dialog = user.dialog()
    user.wait(lambda: dialog.confusions.plot.figure)
    assert sum(map(sum, dialog.confusions.plot.figure.counts)) == 5
    save_figure(dialog.confusions.plot.figure, tmp_path / "confusions.svg")
    assert ">outage<" in (tmp_path / "confusions.svg").read_text("utf-8")
    assert "plus a slack of 60.7 points" in dialog.bounds.hoeffding.text()
    dialog.tabs.setCurrentWidget(dialog.bounds)
    user.push("Work it out")
    user.wait(lambda: "on 5 check items" in dialog.bounds.semi_supervised.text())
    user.push("Close")

    user.choose("Export this set's model")
    user.pick(tmp_path / "calls.earmark")
    user.wait(lambda: "export" in user.view.notices.shown)
    assert set(read_label_model(tmp_path / "calls.earmark").classes) == {"moving", "outage"}


def write_grid(path, spans):
    intervals = "".join(f'{start}\n{end}\n"{text}"\n' for start, end, text in spans)
    end = spans[-1][1]
    head = f'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n{end}\n<exists>\n1\n'
    path.write_text(f'{head}"IntervalTier"\n"phones"\n0\n{end}\n{len(spans)}\n{intervals}', "utf-8")
    return path


def test_sounds_come_from_a_tier_and_are_learned_while_the_recogniser_trains(user, tmp_path, monkeypatch):
    folder = make_project(tmp_path, rows=12, batch_size=12, encoder="log-mel", recognizer="lattices")
    spans = []
    for row in read_table(tmp_path / "calls.tsv"):
        spans += [(row.start - 0.2, row.start - 0.1, "h"), (row.start + 0.3, row.start + 0.4, "a")]
    grid = write_grid(tmp_path / "calls01.TextGrid", spans)
    (lock := FileLock(folder / ".training.lock")).acquire()  # the transcripts' round lasts while it is held
    user.open(folder)
    page = user.make_set("Voice", "1, 0", of_sounds=True)
    user.push("Add segments", page)
    dialog = user.dialog()
    assert not nameless(dialog)
    dialog.tabs.setCurrentWidget(dialog.transcripts)
    dialog.transcripts.pattern.setText("a _ N")
    user.wait(lambda: "Put the sound first" in user.reads(dialog))
    assert not dialog.add.isEnabled()
    dialog.tabs.setCurrentWidget(dialog.tier)
    user.push("Choose files")
    user.pick(grid)
    user.wait(dialog.add.isEnabled)
    user.push("Add")
    user.wait(lambda: page.listening.scenery.picture)
    assert "Added 24 segments to Voice." in user.reads()
    assert page.editor.words.text.text() in ("a  ·  100 ms", "h  ·  100 ms")
    assert page.editor.timeline.spectrogram.isVisible()
    played = []
    monkeypatch.setattr(
        page.listening.player, "play", lambda _, *span: played.append(round(span[1] - span[0], 2))
    )
    user.press(Key.Key_Tab)
    user.push("Play in context", page)
    assert played[0] == 0.1 < played[1] <= 0.9
    for _ in range(12):
        user.type("1" if page.hand.card.item.extra["letter"] == "a" else "0")
    user.wait(lambda: not user.window.shell.labelling.busy)
    go_to(page, check=False)
    assert page.editor.picker.current == ("1" if page.hand.card.item.extra["letter"] == "a" else "0")
    assert user.window.shell.training.busy
    lock.release()


def test_a_job_that_is_overtaken_carries_on_afterwards(user):
    jobs, ended = user.window.shell.labelling, []
    jobs._worker.run = lambda function, *arguments: function(*arguments)  # a process adds only seconds

    def job(name, waits):
        while waits and not ended:
            yield Progress(name)
        return name

    slow, quick, unwanted = (
        Request(
            name, job, (name, name == "slow"), ended.append, ended.append, lambda: ended.append("stopped")
        )
        for name in ("slow", "quick", "unwanted")
    )
    jobs.submit(slow)
    jobs.submit(unwanted)
    jobs.overtake(quick)
    jobs.withdraw(unwanted)
    user.wait(lambda: not jobs.busy)
    assert ended == ["quick", "slow"]
