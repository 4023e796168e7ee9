import csv

import pytest

from earmark.errors import EarmarkError
from earmark.formats.annotation_files import is_annotation_file, read_document
from earmark.formats.subtitles import Cue, srt_text, vtt_text
from tests.annotation_files import edit, grid, interlinear, praat, tier

SUBDIVIDED = """<ANNOTATION_DOCUMENT><HEADER/><TIME_ORDER>
<TIME_SLOT TIME_SLOT_ID="t1" TIME_VALUE="1000"/><TIME_SLOT TIME_SLOT_ID="t4" TIME_VALUE="4000"/>
<TIME_SLOT TIME_SLOT_ID="t2"/><TIME_SLOT TIME_SLOT_ID="t3"/></TIME_ORDER><TIER TIER_ID="w">{}</TIER>
</ANNOTATION_DOCUMENT>""".format(
    "".join(
        f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{n}" TIME_SLOT_REF1="t{n}" '
        f'TIME_SLOT_REF2="t{n + 1}"><ANNOTATION_VALUE>{n}</ANNOTATION_VALUE>'
        "</ALIGNABLE_ANNOTATION></ANNOTATION>"
        for n in (3, 1, 2)
    )
)


def test_public_files_give_their_counts(shared):
    with (shared / "formats" / "index.tsv").open(encoding="utf-8") as index:
        rows = [row for row in csv.DictReader(index, delimiter="\t") if row["count_of"] == "annotations"]
    assert len(rows) == 37
    for row in rows:
        path = shared / "formats" / row["file"]
        assert is_annotation_file(path)
        assert sum(len(tier.filled) for tier in read_document(path).tiers) == int(row["count"]), path
    for path in (shared / "formats" / "subtitles").iterdir():
        cues = path.read_bytes().replace(b"\0", b"").count(b"-->")
        assert sum(len(tier.annotations) for tier in read_document(path).tiers) == cues, path


def test_unaligned_slots_and_nested_references_get_times(tmp_path):
    (tmp_path / "a.eaf").write_text(SUBDIVIDED)
    assert tier(tmp_path / "a.eaf", "w") == [(1, 2, "1"), (2, 3, "2"), (3, 4, "3")]
    assert tier(interlinear(tmp_path / "b.eaf"), "gl@A")[:2] == [(1, 2, "WA"), (2, 3, "ÁMI")]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("</TIER>", "", "line 4: the XML is damaged"),
        ('"4000"', '"4,000"', "line 2: TIME_VALUE is 4,000"),
        ('REF1="t3"', 'REF1="t9"', "line 3: annotation a3 names a missing time slot"),
        ('TIER_ID="w"', 'TIER_ID="w" PARENT_REF="w"', "line 3: tier w depends on itself"),
        ("<ANNOTATION_DOCUMENT>", '<!DOCTYPE d [<!ENTITY e "x">]><ANNOTATION_DOCUMENT>', "entities"),
    ],
)
def test_a_damaged_eaf_is_named_with_cause_and_line(tmp_path, old, new, message):
    (tmp_path / "a.eaf").write_text(SUBDIVIDED.replace(old, new))
    with pytest.raises(EarmarkError, match=rf"a\.eaf.*{message}"):
        read_document(tmp_path / "a.eaf")


def test_every_form_that_praat_saves_reads_alike(tmp_path):
    rows = [(0.5, 1.25, 'say ""ŋá"" ! 2 [3] 𝒳'), (2, 3, "two\nlines é")]
    source = grid(tmp_path / "source.TextGrid", {"tx": rows, "é": []})
    forms = ("text", "short text", "chronological text", "binary")
    saves = "".join(f'Save as {form} file: "{form}.TextGrid"\n' for form in forms)
    praat(
        tmp_path, f'Read from file: "{source}"\nInsert point tier: 3, "p"\nInsert point: 3, 1, "H*"\n{saves}'
    )
    for form in forms:
        path = tmp_path / f"{form}.TextGrid"
        assert tier(path, "tx") == [(start, end, text.replace('""', '"')) for start, end, text in rows]
        assert (tier(path, "é"), tier(path, "p")) == ([], [(1, 1, "H*")])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"one"', '"o"n"e"', "line 17: a number should come"),
        ("\n3\n", "\n2\n", "line 17: more follows"),
        ("\n3\n", "\n4\n", "line 20: the TextGrid ends too soon"),
        ('"TextGrid"', '"Pitch"', "is not a TextGrid"),
    ],
)
def test_a_damaged_textgrid_is_named_with_cause_and_line(tmp_path, old, new, message):
    path = grid(tmp_path / "a.TextGrid", {"tx": [(1, 2, "one")]})
    edit(path, old, new)
    with pytest.raises(EarmarkError, match=message):
        read_document(path)


def test_vtt_voices_are_tiers_and_markup_goes(tmp_path):
    path = tmp_path / "a.vtt"
    path.write_text(
        "WEBVTT\n\nNOTE about\n\nfirst\n00:01.000 --> 00:02.500 line:0\n<v.loud Ann Lee>a <i>b</i>\n"
        "<00:02.000>&lt;c&gt;</v>\n<v Bo>d\n\nNOTE more\nof it\n\nlast\n1:00:03.000 --> 1:00:04.000\n7\n"
    )
    assert tier(path, "Ann Lee") == [(1, 2.5, "a b <c>")]
    assert (tier(path, "Bo"), tier(path, "subtitles")) == ([(1, 2.5, "d")], [(3603, 3604, "7")])


@pytest.mark.parametrize(("name", "write"), [("a.srt", srt_text), ("a.vtt", vtt_text)])
def test_subtitles_keep_any_text(tmp_path, name, write):
    texts = ["s<u>lat & <laughs>", "12", "a --> b", "NOTE this", "one\n\ntwo\x07"]
    (tmp_path / name).write_text(write([Cue(text, at, at + 0.999) for at, text in enumerate(texts)]))
    assert tier(tmp_path / name, "subtitles") == [
        (at, at + 0.999, text) for at, text in enumerate([*texts[:-1], "one two"])
    ]
    edit(tmp_path / name, "00:00:01", "00:0o:01")
    with pytest.raises(EarmarkError, match="line 6: the times"):
        read_document(tmp_path / name)
