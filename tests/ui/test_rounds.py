"""The whole loop, through the real widgets and the real worker."""

from earmark.corpus.records import TRANSCRIPT, How
from earmark.loop.rounds import idle_passes, retrain
from earmark.recognizer.encoder_catalog import BUILT_IN_ENCODER
from earmark.recognizer.model_file import read_model
from tests.ui.user import Key, Modifier, drawn, make_project


def test_two_rounds_then_the_model_is_taken_away(user, tmp_path):
    user.open(make_project(tmp_path, rows=50, encoder=BUILT_IN_ENCODER, effort=0.1, batch_size=10))
    view, queue = user.view, user.view.desk.queue
    user.transcribe(10)
    assert queue.title.text() == "Batch 2"
    assert user.window.shell.training.busy
    user.type("under my fingers")
    user.press(Key.Key_Left)
    card, before = view.hand.card, queue.model.entries

    user.wait_for_training()
    assert view.hand.card is card
    assert (user.editor.box.text(), user.editor.box.textCursor().position()) == ("under my fingers", 15)
    assert user.editor.box.hasFocus()
    assert queue.model.entries[0] == before[0]
    assert [entry.item for entry in queue.model.entries] != [entry.item for entry in before]

    user.transcribe(1)
    assert view.hand.card.prediction.model.startswith(view.project.models.newest(TRANSCRIPT).id)
    user.transcribe(9)
    user.wait_for_training()
    user.wait(lambda: len(view.curve.curve.points) == 2)
    points = view.curve.curve.points
    assert [point.model.answers for point in points] == [10, 20]
    assert drawn(view.curve.plot)["Measured"][1] == [point.error for point in points]
    assert f"Model 2 · {points[-1].error:.1f}% letters wrong" in user.reads()  # too few checks for a ±
    assert "4 check items" in user.reads()

    user.choose("Model…")
    assert "wording from your transcripts" in user.reads(user.dialog())
    user.push("Choose where")
    user.pick(tmp_path / "taken")
    user.wait(lambda: "Wrote model 2" in user.reads())
    assert read_model(tmp_path / "taken.earmark")


def test_stop_ends_training_and_typing_goes_on(user, tmp_path):
    user.open(make_project(tmp_path, rows=12, encoder=BUILT_IN_ENCODER, effort=1000, batch_size=3))
    meter, jobs = user.window.shell.status_bar.training, user.window.shell.training
    user.transcribe(6)  # two batches: the second retraining is waiting for the first
    user.wait(lambda: jobs.current and jobs.current.function is retrain and meter.bar.maximum())
    user.click(meter.stop)
    user.wait_for_training()
    assert not meter.isVisible()
    assert user.view.project.models.all(TRANSCRIPT) == []
    item = user.item
    user.enter("wa")
    assert user.answer(item).value == "wa"


def test_a_retraining_finishes_and_runs_again_but_idle_passes_give_way(user, tmp_path):
    jobs, begun, landed = user.window.shell.training, [], []

    def note():
        if jobs.current and jobs.current not in begun:
            begun.append(jobs.current)
            if len(begun) == 3:
                user.choose("Train now")

    jobs.changed.connect(note)
    user.window.open_project(make_project(tmp_path, rows=5, encoder=BUILT_IN_ENCODER))
    user.view.trainer.landed.connect(landed.append)
    user.press(Key.Key_T, Modifier.ControlModifier)
    user.press(Key.Key_T, Modifier.ControlModifier)
    user.wait_for_training()
    assert [request.function for request in begun] == [retrain, retrain, idle_passes, retrain, idle_passes]
    assert len(landed) == 4


def test_the_demo_says_what_it_is_and_fills_a_batch(user):
    user.click(user.window.welcome.demo)
    user.wait(lambda: user.view)
    assert "synthetic speech" in user.reads()
    item = user.item
    user.push("Fill this batch", user.view.notices)
    assert user.answer(item).how == How.IMPORTED
    assert "Batch 2" in user.reads()
