from earmark.corpus.checks import quota
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, How
from earmark.loop.demo import create_demo, fill_batch
from earmark.loop.desk import Desk
from earmark.loop.learner import lesson_of
from earmark.progress import finish


def test_the_demo_opens_with_a_head_start_and_a_batch_that_training_leaves_alone(tmp_path):
    finish(create_demo(tmp_path))
    with Project(tmp_path) as project:
        _, answers, checked = project.checks.standing(TRANSCRIPT)
        assert 2 < project.answers.work(TRANSCRIPT).minutes <= 2.5
        assert checked == quota(answers)
        desk = Desk(project, "tester")
        desk.start_batch()
        before = desk.batch()
        lesson_of(project, TRANSCRIPT)
        assert desk.batch() == before
        fill_batch(desk)
        assert {entry.answer.how for entry in desk.batch()} == {How.IMPORTED}
        (calls,) = project.label_sets.all()
        assert (calls.name, len(calls.classes), project.answers.work(calls.task).answers) == (
            "Call type",
            8,
            30,
        )
        desk = desk.about(calls.task)
        desk.start_batch()
        fill_batch(desk)
        assert {entry.answer.value for entry in desk.batch()} <= set(calls.classes)
        project.label_sets.remove(calls.task)
        finish(create_demo(tmp_path))
        assert not project.label_sets.all()
