"""Which item a row is, which set a column is, and whose work a cell is."""

import shutil
from collections import Counter

import pytest

from earmark.bundled import RESOURCES
from earmark.corpus.answers import new_answer
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, How, Item, Kind, digest
from earmark.formats.table import write_table
from earmark.formats.table_cells import leading_records, split_records
from earmark.loop.labels.kept_columns import kept_columns, take_column
from earmark.loop.labels.segments import segments_from_table
from earmark.progress import finish
from tests.annotation_files import draft, give, grid, item_at, take
from tests.factories import bring
from tests.loop.test_label_files import PHONES, _audio, asked, calls, guess, labels, table

__all__ = ["_audio", "calls"]


@pytest.fixture
def put(project, tmp_path):
    def put(name, *lines):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return bring(project.folder, tmp_path / name)

    return put


def said(project, name="label"):
    texts, given = (project.answers.current(t) for t in (TRANSCRIPT, project.label_sets.require(name).task))
    return [
        ",".join(filter(None, [one.speaker, texts[one.id].value, one.id in given and given[one.id].value]))
        for one in project.items.all(Kind.TEXT)
    ]


def cells(path):
    header = next(leading_records(text := path.read_text("utf-8-sig"), "\t"))
    return [dict(zip(header.cells, row.cells, strict=True)) for row in split_records(text, header)]


def save(path, rows, columns=None):
    write_table(path, columns := columns or list(rows[0]), [[row[name] for name in columns] for row in rows])
    return path


def hows(project, task):
    answers = project.answers.current(task)
    return [answers[item_at(project, start).id].how for start in (7, 10)]


@pytest.mark.parametrize("way", ["copied", "moved", "copied out"])
def test_a_guess_or_draft_that_is_copied_is_no_persons_own(project, tmp_path, way):
    bring(project.folder, table(tmp_path, ["label"], [(1, 3, "ask"), (7, 9, ""), (10, 12, "")]))
    for start in (7, 10):
        guess(project, "label", start, "tell")
        draft(project, start, "wa ma")
    give(project, path := tmp_path / "out.tsv", "tsv")
    rows, task = cells(path), project.label_sets.require("label").task
    for row in rows[1:]:
        row |= {"label": row["label_machine_guess"].upper(), "text": row["draft"]}
    columns, last = ["audio", "start", "end", "text", "label"], How.ACCEPTED
    if way != "copied out":
        rows[2] |= {"label": "ask", "text": "wa na"}
        last = How.CORRECTED
    bring(
        project.folder,
        save(path if way == "moved" else tmp_path / "new.tsv", rows, way != "copied" and columns),
    )
    assert hows(project, task) == hows(project, TRANSCRIPT) == [How.ACCEPTED, last]
    give(project, again := tmp_path / "again.tsv", "tsv")
    assert [row["label_origin"] for row in cells(again)] == ["imported", "accepted", last]
    bring(tmp_path / "other", again)
    with Project(tmp_path / "other") as other:
        assert hows(other, task) == hows(other, TRANSCRIPT) == [How.ACCEPTED, last]


def test_an_independent_table_that_agrees_with_some_guesses_is_a_persons_own(calls, tmp_path):
    give(calls, tmp_path / "out.tsv", "tsv")
    bring(calls.folder, table(tmp_path, ["Act"], [(7, 9, "guessed"), (10, 12, "thanks")], "truth.tsv"))
    assert hows(calls, asked(calls, "Act", 7)[0]) == [How.IMPORTED] * 2


def test_a_guess_or_draft_copied_to_a_persons_tier_is_accepted(project, tmp_path):
    bring(project.folder, table(tmp_path, ["label"], [(1, 3, "ask"), (7, 9, ""), (10, 12, "")]))
    for start in (7, 10):
        guess(project, "label", start, "tell")
        draft(project, start, "wa ma")
    give(project, path := tmp_path / "out.TextGrid", "textgrid")
    tiers = {"transcript": ["wa ma", "wa na"], "Earmark labels [label] (transcript)": ["tell", "ask"]}
    take(project, grid(path, {name: [(7, 9, one), (10, 12, other)] for name, (one, other) in tiers.items()}))
    task = project.label_sets.require("label").task
    assert hows(project, task) == hows(project, TRANSCRIPT) == [How.ACCEPTED, How.CORRECTED]


@pytest.mark.parametrize("speakers", [("Ana,", "Ben,", "Cleo,", "Dan,"), [""] * 4])
@pytest.mark.parametrize("second", ["d2.csv", "more/d1.csv"])
def test_the_same_words_in_two_dialogues_are_two_items(project, put, speakers, second):
    header = "speaker," * bool(speakers[0]) + "text,label"
    turns = ["coming?,question", "yes,answer", "it rained,statement", "yes,backchannel"]
    rows = [who + turn for who, turn in zip(speakers, turns, strict=True)]
    for expected in (2, 0):
        assert [
            put(name, header, *own).utterances for name, own in (("d1.csv", rows[:2]), (second, rows[2:]))
        ] == [expected] * 2
    assert put("renamed.csv", header, *rows[2:]).summary() == "Nothing new was added."
    assert put("grown.csv", header, *rows[2:], rows[1]).utterances == 1
    assert (said(project), project.conflicts.all()) == ([*rows, rows[1]], [])


def test_another_column_tells_rows_apart_unless_it_was_corrected(project, put):
    assert put("a.csv", "text,village", "wa,Edou", "ma,Edou", "na,Edou").utterances == 3
    assert put("b.csv", "text,village", "wa,Boundji", "ma,Boundji", "na,Boundji").utterances == 3
    assert put("c.csv", "text,village", "wa,Boundji", "ma,Oyo", "na,Boundji").utterances == 0
    assert [one.extra["village"] for one in project.items.all(Kind.TEXT)][2:5] == ["Edou", "Boundji", "Oyo"]


def test_rows_keep_their_labels_when_sorted_or_mended(project, put, tmp_path):
    rows = ["yes,agree", "yes,answer", "nno,deny"]
    put("in.csv", "text,label", *rows)
    assert put("in.csv", "text,label", *rows[::-1]).summary() == "Nothing new was added."
    give(project, path := tmp_path / "out.tsv", "tsv")
    first, second, third = cells(path)
    edited = [third | {"text": "never"}, third, second | {"label": "reply"}, first | {"text": "yeah"}]
    for name in ("out.tsv", "out.tsv", "copy.tsv"):
        bring(project.folder, save(tmp_path / name, edited))
        bring(project.folder, tmp_path / "in.csv")
        assert said(project) == ["yeah,agree", "yes,reply", "nno,deny", "never,deny"]
    assert not any(one.extra for one in project.items.all(Kind.TEXT))
    assert not project.conflicts.all()


def test_the_first_releases_texts_are_known_again(project, put):
    old = [Item(digest(Kind.TEXT, "yes", n), kind=Kind.TEXT, extra={"label": "old"}) for n in (1, 2)]
    project.items.add(old)
    project.answers.add(new_answer(one.id, TRANSCRIPT, "yes", How.IMPORTED, "") for one in old)
    assert put("in.csv", "text,label", "yes,a", "yes,b", "yes,c").utterances == 1
    assert [one.id for one in project.items.all(Kind.TEXT)] == [
        digest(Kind.TEXT, "yes", n) for n in (1, 2, 3)
    ]
    assert said(project) == ["yes,a", "yes,b", "yes,c"]


def test_another_tables_labels_never_replace_a_sets(project, put, tmp_path):
    put("topic.csv", "text,label", "lost,cards", "fee,fees")
    project.label_sets.rename(project.label_sets.require("label").task, "Topic")
    report = put("act.csv", "text,label", "lost,tell", "fee,ask")
    assert (report.utterances, report.labels, report.replaced_labels) == (0, 2, 0)
    assert "a new label set, label (act)." in report.summary()
    assert put("act 2.csv", "text,label", "lost,tell", "fee,ask", "why,ask").labels == 1
    assert put("opinion.csv", "text,label", "lost,cards", "fee,cards").conflicts == 1
    assert put("topic.csv", "text,label", "lost,theft", "fee,fees").summary() == "Replaced 1 label."
    assert put("loans.csv", "text,label", "lend,loans").labels == 1
    assert said(project, "Topic") == ["lost,theft", "fee,fees", "why", "lend,loans"]
    assert said(project, "label (act)") == ["lost,tell", "fee,ask", "why,ask", "lend"]
    put("mood.csv", "text,label", *(f"text {n},{'sad' if n % 2 else 'glad'}" for n in range(10)))
    assert project.label_sets.require("label (mood)").classes == ("glad", "sad")


@pytest.mark.parametrize("kind", ["TextGrid", "eaf"])
def test_labels_on_untranscribed_utterances_go_round(project, tmp_path, kind):
    shutil.copy(RESOURCES / "demo" / "calls01.ogg", tmp_path)
    rows = [
        (1, 3, "A", "wa", "English"),
        (1, 3, "B", "", "French"),
        (4, 6, "B", "", "Mboshi"),
        (7, 9, "A", "", ""),
    ]
    write_table(
        tmp_path / "u.csv",
        ["audio", "start", "end", "speaker", "text", "label"],
        [("calls01.ogg", *row) for row in rows],
    )
    bring(project.folder, tmp_path / "u.csv")
    give(project, path := tmp_path / f"out.{kind}", kind.lower())
    assert bring(project.folder, path).summary() == "Nothing new was added."
    path.write_text(path.read_text("utf-8").replace("French", "Lingala"), "utf-8")
    assert bring(project.folder, path).summary() == "Replaced 1 label."
    assert labels(project, "label") == ["English", "Lingala", "Mboshi", ""]
    with Project(tmp_path / "other", create=True) as other:
        take(other, path, media_by_file={path: tmp_path / "calls01.ogg"})
        assert labels(other, "label")[:3] == ["English", "Lingala", "Mboshi"]


@pytest.mark.parametrize(
    ("classes", "column", "labelled", "shown"),
    [
        ([], "", True, False),
        (["w", "a", "n"], "", True, False),
        (["nasal", "oral"], "", False, True),
        (["nasal", "oral"], "label", True, False),
        ([], None, False, True),
        (["w", "a", "n"], None, False, False),
    ],
)
def test_a_tables_label_column_answers_only_its_own_question(
    project, tmp_path, classes, column, labelled, shown
):
    task, phones = project.label_sets.add("Nasality", True, classes).task, [row[2] for row in PHONES]
    report = finish(segments_from_table(project.folder, task, table(tmp_path, ["label"], PHONES), column))
    assert labels(project, "Nasality") == (phones if labelled else [""] * 5)
    assert [one.extra for one in project.items.asked(task)] == [
        {"letter": p} if shown else {} for p in phones
    ]
    assert labelled or project.label_sets.get(task).classes == tuple(classes)
    assert len(report.problems) == (column == "" and not labelled)


def test_a_kept_column_becomes_a_set(project, put):
    rows = [
        "text,category",
        *(f"text {n},{['Fees', 'fees ', 'cards', '', 'cards'][n % 5]}" for n in range(15)),
    ]
    put("bank.csv", *rows)
    assert kept_columns(project.folder) == {"category": 3}
    take_column(project, task := project.label_sets.add("Intent", False).task, "category")
    assert Counter(labels(project, "Intent")) == {"Fees": 6, "cards": 6, "": 3}
    assert len(project.answers.current(task).keys() & project.checks.all(task)) == 2
    assert (kept_columns(project.folder), put("bank.csv", *rows, "new,cards").labels) == ({}, 1)
