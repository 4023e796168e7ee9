import random
from dataclasses import replace

import pympi
import pytest
from lxml import etree

from earmark.corpus.answers import new_answer
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSLATION, How, Item
from earmark.errors import EarmarkError
from earmark.formats.annotation_files import read_document
from earmark.loop.clips import examine
from tests.annotation_files import (
    STORY,
    draft,
    edit,
    give,
    grid,
    held,
    interlinear,
    item_at,
    praat,
    silence,
    take,
    tier,
)
from tests.factories import answer, transcripts

ONE_EDIT = "Added 0 utterances and 1 transcript."
AWKWARD = 'say "ŋá" <b> & \x07 ! it'


@pytest.fixture(scope="module")
def schema(shared):
    return etree.XMLSchema(etree.parse(shared / "formats" / "EAFv3.0.xsd"))


def add(project, audio, rows):
    """Utterances as (start, end, speaker, text)."""
    recording = examine(project, audio)
    project.recordings.add([recording])
    for start, end, speaker, text in rows:
        item = Item(f"{recording.id} {start} {speaker}", recording.id, start, end, speaker=speaker)
        project.items.add([item])
        if text:
            answer(project, item.id, text)


def recut(project, starts, rows):
    """As the desk does it."""
    olds = [item_at(project, start) for start in starts]
    project.items.retire(old.id for old in olds)
    for start, end, text in rows:
        item = replace(olds[0], id=f"{start}-{end}", start=start, end=end, parents=tuple(o.id for o in olds))
        project.items.add([item])
        answer(project, item.id, text)


@pytest.fixture
def talk(project, tmp_path):
    rows = [(1, 3, "A", AWKWARD), (2, 4, "A", "over"), (2, 5, "B", "bo"), (6, 8, "A", ""), (9, 10, "", "")]
    add(project, silence(tmp_path / "field work" / "talk é.wav", 12), rows)
    project.answers.add([new_answer(item_at(project, 1).id, TRANSLATION, "hello", How.TYPED, "me")])
    draft(project, 6, "wa obia")
    return project


def test_a_new_eaf_follows_the_schema_and_opens_in_pympi(talk, tmp_path, schema):
    give(talk, tmp_path / "out")
    path = tmp_path / "out" / "talk é.eaf"
    schema.assertValid(etree.parse(path))
    eaf = pympi.Eaf(str(path))
    assert eaf.get_annotation_data_for_tier("transcript@A") == [
        (1000, 3000, AWKWARD.replace("\x07", " ")),
        (6000, 8000, ""),
    ]
    assert eaf.get_annotation_data_for_tier("transcript@A #2") == [(2000, 4000, "over")]
    assert eaf.media_descriptors[0]["RELATIVE_MEDIA_URL"] == "../field work/talk é.wav"
    assert tier(path, "Earmark draft (transcript@A)") == [(6, 8, "wa obia")]
    sureness = eaf.get_annotation_data_for_tier("Earmark draft confidence (transcript@A)")
    assert sureness == [(6000, 6400, "0.75"), (6500, 6900, "0.75")]


def test_praat_opens_a_new_textgrid(talk, tmp_path):
    path = tmp_path / "one.TextGrid"
    give(talk, path, "textgrid")
    shown = praat(tmp_path, f'Read from file: "{path}"\nList: "no", 1, "yes", "no"')
    assert "6.0\tEarmark draft words (transcript@A)\twa\t6.4" in shown
    assert '1.0\ttranscript@A\tsay "ŋá" <b> &   ! it\t3.0' in shown
    assert "1.0\ttranslation@A\thello\t3.0" in shown


@pytest.mark.parametrize("kind", ["eaf", "textgrid", "srt", "vtt"])
def test_an_untouched_export_changes_nothing_here_and_gives_a_colleague_no_drafts(talk, tmp_path, kind):
    before = held(talk)
    give(talk, tmp_path / "out", kind, drafts=True)
    (path,) = (tmp_path / "out").iterdir()
    assert (take(talk, path).summary(), held(talk)) == ("Nothing new was added.", before)
    with Project(tmp_path / "other", create=True) as other:
        take(other, path, media_by_file={path: tmp_path / "field work" / "talk é.wav"})
        assert held(other)[1:4] == before[1:4]


def test_subtitles_and_flextext_hold_drafts_only_when_asked(talk, tmp_path):
    for kind in ("srt", "vtt", "flextext"):
        path = tmp_path / f"a.{kind}"
        give(talk, path, kind)
        assert "obia" not in path.read_text(encoding="utf-8")
        give(talk, path, kind, drafts=True)
    assert "00:00:06,000 --> 00:00:08,000\n[draft] wa obia" in (tmp_path / "a.srt").read_text(
        encoding="utf-8"
    )
    first, *_, last = etree.parse(path).iter("phrase")
    assert (first.get("end-time-offset"), first.findtext("item[@type='gls']")) == ("3000", "hello")
    assert (last.findtext("item"), last.findtext("item[@type='note']")[:13]) == ("wa obia", "Earmark draft")


def test_new_work_goes_into_the_originals_hierarchy(project, tmp_path, schema):
    audio = silence(tmp_path / "story.wav", 20)
    take(project, interlinear(tmp_path / "story.eaf", origin=500))
    answer(project, item_at(project, 7.5).id, "filled")
    add(project, audio, [(10, 11, "", "found"), (1, 2, "B", "other"), (0.1, 0.9, "", "too early")])
    report = give(project, path := tmp_path / "out.eaf")
    schema.assertValid(etree.parse(path))
    assert tier(path, "tx@A")[2:] == [(7, 9, "filled"), (9.5, 10.5, "found")]
    assert (tier(path, "tx@B"), read_document(path).named["gl@B"].parent) == ([(0.5, 1.5, "other")], "wd@B")
    assert "lacks the 1 utterance before" in report.summary()
    assert take(project, path).summary() == "Nothing new was added."


def test_a_template_gives_new_recordings_its_tiers(talk, tmp_path, schema):
    give(talk, path := tmp_path / "out.eaf", template=interlinear(tmp_path / "pattern.eaf"))
    schema.assertValid(etree.parse(path))
    assert (tier(path, "ft@A"), tier(path, "tx@B"), tier(path, "gl@A")) == (
        [(1, 3, "hello")],
        [(2, 5, "bo")],
        [],
    )
    assert "story" not in path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("starts", "rows"),
    [
        ([1], [(0.5, 3.5, "wa ámi")]),
        ([1], [(1, 2.5, "wa"), (2.5, 3, "ámi")]),
        ([1, 4], [(1, 6, "wa ámi obia itso")]),
        ([1, 4], [(1, 4.5, "wa ámi o"), (4.5, 6, "bia itso")]),
    ],
)
@pytest.mark.parametrize("kind", ["eaf", "textgrid"])
def test_items_recut_here_update_their_annotations(project, tmp_path, kind, starts, rows):
    silence(tmp_path / "story.wav", 20)
    tiers = {"tx@A": [(1, 3, "wa ámi"), (4, 6, "obia itso")], "ft@A": [(1, 3, "he came")]}
    source = (
        interlinear(tmp_path / "story.eaf") if kind == "eaf" else grid(tmp_path / "story.TextGrid", tiers)
    )
    take(project, source)
    recut(project, starts, rows)
    expected = held(project)
    give(project, path := tmp_path / f"out.{kind}", kind)
    assert tier(path, "tx@A") == [row for row in expected if row[2]]
    assert tier(path, "ft@A") == [(*rows[0][:2], "he came")]
    assert read_document(path).named.keys() == read_document(source).named.keys()
    if kind == "eaf":
        assert [text for *_, text in tier(path, "gl@A")] == ["WA", "ÁMI", "OBIA", "ITSO"]
    for again in (source, path):
        take(project, again)
        assert held(project) == expected


def test_aligned_dependants_stay_inside_a_recut_annotation(project, tmp_path, shared, schema):
    source = shared / "formats" / "eaf" / "pympi__sample_3.0.eaf"
    take(project, source, media_by_file={source: silence(tmp_path / "a.wav", 2100)})
    (start, _, _), (second, end, _) = held(project)[:2]
    recut(project, [start, second], [(start + 1, end - 1, "joined")])
    give(project, path := tmp_path / "out.eaf")
    schema.assertValid(etree.parse(path))
    words = tier(path, "words-timesub")[:10]
    assert (words[0][0], words[-1][1]) == (start + 1, end - 1)
    assert [word[0] for word in words[1:]] == [word[1] for word in words[:-1]]


def test_nobodys_work_is_overwritten(project, tmp_path):
    silence(tmp_path / "story.wav", 20)
    take(project, original := interlinear(tmp_path / "story.eaf"))
    before = original.read_bytes()
    with pytest.raises(EarmarkError, match="did not write"):
        give(project, original)
    for _ in range(2):
        assert "story.eaf as story (Earmark 1).eaf" in give(project, tmp_path).summary()
    edit(copy := tmp_path / "story (Earmark 1).eaf", "OBIA", "hours of glossing")
    with pytest.raises(EarmarkError, match="did not write"):
        give(project, copy)
    take(project, copy)
    take(project, original)
    give(project, copy)
    assert (original.read_bytes(), tier(copy, "gl@A")[2][2]) == (before, "hours of glossing")


def test_namesakes_are_told_apart_and_restricted_ones_stay_out(project, tmp_path):
    for number, folder in enumerate("abc"):
        add(project, silence(tmp_path / folder / "tape.wav", 5 + number), [(1, 2, "", folder)])
    project.recordings.restrict(list(project.recordings.all())[2:])
    give(project, tmp_path / "a", "textgrid")
    paths = list((tmp_path / "a").glob("*.TextGrid"))
    assert sorted(tier(path, "transcript")[0][2] for path in paths) == ["a", "b"]
    assert {take(project, path).summary() for path in paths} == {"Nothing new was added."}


def test_exporting_again_withdraws_what_was_restricted_since_unless_edited(project, tmp_path):
    for seconds, name in enumerate(["open", "secret", "edited"], 4):
        add(project, silence(tmp_path / f"{name}.wav", seconds), [(1, 2, "", f"{name} words")])
    give(project, out := tmp_path / "out")
    (out / "edited.eaf").write_bytes((out / "edited.eaf").read_bytes().replace(b"words", b"work"))
    project.recordings.restrict(list(project.recordings.all())[1:])
    assert "edited.eaf is of a restricted recording" in give(project, out).summary()
    assert sorted(path.name for path in out.iterdir()) == ["edited.eaf", "open.eaf"]


def test_every_public_file_survives(shared, tmp_path, schema):
    script, counts = "", []
    for source in [*(shared / "formats" / "eaf").iterdir(), *(shared / "formats" / "textgrid").iterdir()]:
        before = read_document(source)
        seconds = max((one.end for tier in before.tiers for one in tier.annotations), default=0) + 15
        path = tmp_path / f"{source.name}.{before.format}"
        with Project(tmp_path / source.name, create=True) as project:
            audio = silence(tmp_path / f"{source.name}.wav", seconds)
            take(project, source, media_by_file={source: audio})
            add(project, audio, [(seconds - 2, seconds - 1, "", "new work")])
            give(project, path, before.format)
            assert take(project, path).summary() == "Nothing new was added.", source
        after = read_document(path)
        for name in before.named:
            assert [row for row in tier_rows(after, name) if row[2] != "new work"] == tier_rows(before, name)
        assert sum(len(one.filled) for one in after.tiers) == sum(len(one.filled) for one in before.tiers) + 1
        if before.format == "eaf":
            trees = etree.parse(source), etree.parse(path)
            assert schema.validate(trees[1]) or not schema.validate(trees[0]), source
            assert facts(trees[0]) <= facts(trees[1]), source
            assert pympi.Eaf(str(path), suppress_version_warning=True).tiers.keys() == after.named.keys()
        else:
            # Praat's table lists an interval that holds only a space.
            counts.append(sum(bool(one.text) for tier in after.tiers for one in tier.annotations))
            script += f'Read from file: "{path}"\nDown to Table: "no", 6, "no", "no"\n'
            script += "rows = Get number of rows\nappendInfoLine: rows\n"
    assert list(map(int, praat(tmp_path, script).split())) == counts


def tier_rows(document, name):
    return [(one.start, one.end, one.text) for one in document.named[name].filled]


def facts(tree):
    elements = (one for one in tree.getroot().iterdescendants("*") if one.tag != "MEDIA_DESCRIPTOR")
    return {*tree.getroot().items(), *((one.tag, *sorted(one.items())) for one in elements)}


@pytest.mark.parametrize("seed", range(6))
def test_after_any_work_an_export_holds_each_transcript_once_and_imports_as_nothing(project, tmp_path, seed):
    chance, kind = random.Random(seed), ("eaf", "textgrid")[seed % 2]
    audio = silence(tmp_path / "story.wav", 40)
    take(project, interlinear(tmp_path / "story.eaf", STORY | {"B": [(2000, 5000, "bo", "yes")]}))
    path = tmp_path / f"out.{kind}"
    for step in range(15):
        start = round(chance.uniform(0, 30), 3)
        old = chance.choice(held(project))
        if chance.random() < 0.5:
            add(project, audio, [(start, round(start + 3, 3), chance.choice(["", "A", "C"]), f"new {step}")])
        else:
            first, last = (round(time + chance.uniform(0.05, 0.3), 3) for time in old[:2])
            recut(project, [old[0]], [(first, last, f"recut {step}")])
        give(project, path, kind)
        texts = [
            one.text
            for t in read_document(path).tiers
            if t.name.startswith(("tx", "transcript"))
            for one in t.filled
        ]
        assert sorted(texts) == transcripts(project.folder)
        assert take(project, path).summary() == "Nothing new was added."
        latest = next(text for text in texts if text.endswith(f" {step}"))
        edit(path, latest, f"edited {step}")
        assert (take(project, path).summary(), project.conflicts.all()) == (ONE_EDIT, [])
