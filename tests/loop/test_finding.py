import pytest

from earmark.corpus.answers import new_answer
from earmark.corpus.orthography import Orthography
from earmark.corpus.project import Project
from earmark.corpus.records import FLAG, NOTE, TRANSCRIPT, How
from earmark.loop.curve import curve_of
from earmark.loop.exporting.models import export_model
from earmark.loop.exporting.options import ExportOptions
from earmark.loop.finding.review import REVIEW, disagreements, uphold
from earmark.loop.finding.search import Query, Searcher
from earmark.loop.finding.table import Arrangement, arrange, read_rows
from earmark.loop.predictions import Predictions
from earmark.loop.rounds import idle_passes, retrain
from earmark.loop.settings import change_settings
from earmark.loop.status import status_of
from earmark.loop.tasks import task_of
from earmark.progress import finish
from tests.factories import add_items, answer, demo_project
from tests.finding import draft, second_opinions


def table(project, **how):
    return read_rows(project, arrange(project.folder, Arrangement(**how)))


def ids(rows):
    return [int(row.listed.id.removeprefix("item")) for row in rows]


def marked(words):
    return [words.words[at] for at in sorted(words.marks)]


def test_the_table_filters_and_sorts_and_hides_a_checks_draft(project):
    add_items(project, 7)
    answer(project, "item0", "Zebra")
    answer(project, "item1", "noise", How.SKIPPED)
    project.answers.add(
        [new_answer("item2", task, "Ask E\u0301mile", How.TYPED, "me") for task in (FLAG, NOTE)]
    )
    project.checks.add(TRANSCRIPT, ["item5"])
    project.items.retire(["item6"])
    draft(project, item0=[{"stale": 1}], item3=[{"bee": 0.9}], item4=[{"ant": 0.4}], item5=[{"secret": 1}])
    assert [row.text for row in table(project)] == ["Zebra", "", "", "bee", "ant", ""]
    for shown, expected in {
        "Untranscribed": [2, 3, 4, 5],
        "Skipped": [1],
        "Flagged": [2],
        "Checks": [5],
    }.items():
        assert ids(table(project, shown=shown)) == expected
    assert ids(table(project, column="Text")) == [4, 3, 0, 1, 2, 5]
    assert ids(table(project, column="Sure", descending=True)) == [3, 4, 0, 1, 2, 5]
    assert ids(table(project, column="Speaker")) == [0, 2, 4, 1, 3, 5]
    assert ids(table(project, containing="émile")) == [2]
    assert not table(project, containing="secret")


def test_no_row_is_lost_between_two_reads(project):
    add_items(project, 2100)
    assert list(arrange(project.folder, Arrangement())) == list(range(1, 2101))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (Query("mbá"), [0, 2]),
        (Query("mba\u0301", whole_words=True), [0]),
        (Query("mba"), [1]),
        (Query("mba", ignore_tones=True), [0, 1, 2]),
        (Query("mbá", whole_words=True, ignore_tones=True), [0, 1]),
        (Query("kɛ"), []),
        (Query("kɛ", ignore_tones=True), [3]),
        (Query("k’a"), [4]),
        (Query("wa  mbá"), [0]),
        (Query("[laughs]"), [0]),
        (Query("k.a"), []),
        (Query(""), []),
    ],
)
def test_transcripts_are_searched_through_the_orthography(project, query, expected):
    texts = ["wa [laughs] mba\u0301.", "mba", "ombála", "kɛ́ mbã", "k'a"]
    for item, text in zip(add_items(project, 5), texts, strict=True):
        answer(project, item.id, text)
    change_settings(project, orthography=Orthography(merged=(("’", "'"),)))
    assert ids(Searcher(project.folder).search(query).transcripts) == expected


def test_networks_are_ranked_by_posterior_and_a_phrase_stays_in_its_utterance(project):
    add_items(project, 6)
    project.checks.add(TRANSCRIPT, ["item4"])
    answer(project, "item5", "else")
    draft(
        project,
        item0=[{"wa": 1}, {"obya": 0.7, "obia": 0.3}, {"wa": 1}],
        item1=[{"obia": 0.5, "obía": 0.4}],
        item2=[{"wa": 0.5}, {"": 0.8, "la": 0.2}, {"obia": 0.6}],
        item4=[{"obia": 1}],
        item5=[{"obia": 1}],
    )
    searcher = Searcher(project.folder)

    def chances(*query, **options):
        hits = searcher.search(Query(*query, **options)).drafts
        return list(zip(ids(hits), [round(hit.chance, 3) for hit in hits], strict=True))

    assert chances("obia") == [(2, 0.6), (1, 0.5), (0, 0.3)]
    assert chances("obia", ignore_tones=True) == [(1, 0.9), (2, 0.6), (0, 0.3)]
    assert chances("wa obia") == [(0, 0.3), (2, 0.24)]
    last = searcher.search(Query("obia")).drafts[-1]
    assert (last.draft.words, marked(last.draft), last.start) == (("wa", "obia", "wa"), ["obia"], 1)
    answer(project, "item2", "done")
    assert chances("obia") == [(1, 0.5), (0, 0.3)]
    answer(project, "item5", "", How.CLEARED)
    project.items.retire(["item1"])
    assert chances("obia") == [(5, 1), (0, 0.3)]


def test_review_lists_confident_differences_only_and_never_a_check(project):
    texts = ["my acount, please", "my bill", "my [unclear] please", "my my bill", "my acount", "my bill."]
    for item, text in zip(add_items(project, 6), texts, strict=True):
        answer(project, item.id, text)
    heard = [{"my": 0.8}, {"account": 0.9}, {"please": 0.9}]
    same = [{"my": 0.7}, {"bill": 0.7}]
    second_opinions(
        project,
        item0=heard,
        item1=[{"my": 1}, {"pill": 0.3}],
        item2=heard,
        item3=same,
        item4=heard,
        item5=same,
    )
    project.checks.add(TRANSCRIPT, ["item4"])
    hits = disagreements(project.folder)
    assert ids(hits) == [0, 3]
    assert [(marked(hit.transcript), marked(hit.draft)) for hit in hits] == [
        (["acount"], ["account"]),
        (["my"], []),
    ]
    uphold(project, "item3", "me")
    answer(project, "item0", "respelled since")
    assert not disagreements(project.folder)


def test_an_earlier_model_holds_through_rounds_until_it_is_released(tmp_path):
    folder = demo_project(tmp_path / "project", transcribed=10, untranscribed=6)
    with Project(folder) as project:
        change_settings(project, self_training=False, effort=0.01)
        first = finish(retrain(folder)).model
        pool = [item.id for item in project.items.unanswered(TRANSCRIPT)]
        answer(project, pool.pop(), "hello")
        finish(retrain(folder))
        finish(idle_passes(folder))
        with Predictions(project, REVIEW) as opinions:
            taught = project.answers.current(TRANSCRIPT).keys() - set(project.checks.all(TRANSCRIPT))
            assert opinions.all().keys() == taught
        curve = curve_of(project, task_of(project))
        project.models.use(first)
        answer(project, pool.pop(), "goodbye")
        assert [finish(job(folder)).model for job in (retrain, idle_passes)] == [first, first]
        with Predictions(project, TRANSCRIPT) as predictions:
            assert {one.model.partition(":")[0] for one in predictions.some(pool).values()} == {first.id}
        assert "model 1" in repr(finish(export_model(project, tmp_path / "m.earmark", ExportOptions())))
        assert (status_of(project).model, status_of(project).models) == (1, 2)
        after = curve_of(project, task_of(project))
        assert (after.points, after.current.model) == (curve.points, first)
        project.models.path(first.id).unlink()
        assert finish(retrain(folder)).model.number == 3
        assert not project.models.held(TRANSCRIPT)
