import csv
import random

import pytest

from earmark.errors import EarmarkError
from earmark.formats.table import Row, read_table, write_table


@pytest.fixture
def table(tmp_path):
    def read(text, name="t.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_table(tmp_path / name)

    return read


def test_a_full_row(table, tmp_path):
    (row,) = table(
        "audio,text,start,end,speaker,recorded,Label,Notes\n\n..\\in\\a.wav,ŋá,1,2.5,Ana,2016-02-18,x,y\n"
    )
    extra = {"label": "x", "Notes": "y"}
    assert row == Row(3, tmp_path.parent / "in" / "a.wav", "ŋá", 1, 2.5, "Ana", "2016-02-18", extra)


def test_absent_columns(table, tmp_path):
    assert table("audio\na.wav") == [Row(2, tmp_path / "a.wav", None, None, None, "", "", {})]
    assert table("text\nwa") == [Row(2, None, "wa", None, None, "", "", {})]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("audio;text;start;end\r\na.wav;él está;1,5;62\r\n", "cp1252"),
        ("audio\ttext\tstart\tend\r\na.wav\tél está\t1.5\t62\r\n", "utf-16"),
        ("sep=|\naudio|text|start|end\na.wav|él está|1.5|62", "utf-8-sig"),
        (" File Name , TRANSCRIPTION, Begin, End (s)\ra.wav , él está, 0:01.5, 00:01:02.000\r", "utf-8"),
        (
            "Transcription,,,\nFile,a.wav,,\n,,,\npath,sentence,start,end\n,,,\na.wav,él está,1.5,62\n",
            "utf-8",
        ),
        ('"audio","text","start_ms","end_ms"\n"a.wav","él está","1500","62000"\n', "utf-8"),
        ("audio,text,start,duration\na.wav,él está,1.5,60.5,\n", "utf-8"),
        (
            "audio,text,start,end\n,,(s),(s)\na.wav,él está,1.5,62\naudio,text,start,end\nTotal,,1.5,62",
            "utf-8",
        ),
    ],
)
def test_tables_as_people_save_them(table, text, encoding):
    (row,) = table(text, encoding=encoding)
    assert (row.audio.name, row.text, row.start, row.end, row.extra) == ("a.wav", "él está", 1.5, 62, {})


def test_the_plainest_name_wins_and_no_column_is_lost(table):
    (row,) = table("sentence,text,note,note,,file\n7,wa,a,b,c,a.wav")
    assert (row.text, row.extra) == ("wa", {"sentence": "7", "note": "a", "note 4": "b", "column 5": "c"})


@pytest.mark.parametrize(
    "texts",
    [
        ['"aba', "mi", 'kaa"'],
        ['"aba"', "'aba'", 'a"b', '"a" ba "c"', '"', '""'],
        ['"wa, mi"', "ka, lo"],
        ["'-ka", "-ka", "=mi"],
        ["'-ka", "'=mi", "wa"],
    ],
)
@pytest.mark.parametrize("layout", ["{0}\t{1}", "{1}\t{0}", "{1}"])
def test_quotes_and_apostrophes_in_a_tsv_are_letters(table, texts, layout):
    lines = [layout.format("audio", "text")] + [layout.format("a.wav", text) for text in texts]
    assert [row.text for row in table("\n".join(lines), "t.tsv")] == texts


def test_a_tsv_that_excel_quoted(table):
    rows = table('audio\ttext\na.wav\t"""aba"\nb.wav\t"wa, mi"\nc.wav\t"two\nlines"\nd.wav\tka', "t.tsv")
    assert [(row.line, row.text) for row in rows] == [
        (2, '"aba'),
        (3, "wa, mi"),
        (4, "two\nlines"),
        (6, "ka"),
    ]


def test_a_stray_quote_in_a_csv_swallows_nothing(table):
    rows = table('audio,text\na.wav,"aba\nb.wav,kaa"\nc.wav,"one\ntwo, three"\nd.wav,"mi')
    assert [row.text for row in rows] == ['"aba', 'kaa"', "one\ntwo, three", '"mi']


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,250", "2,5", "", "n/a"], [1.25, 2.5, None, None]),
        (["1,234.5", "1.234,5", "1 234,5", "1e-3"], [1234.5, 1234.5, 1234.5, 0.001]),
        (["1:02:03,250", "90:00", "250 ms", "３ s"], [3723.25, 5400, 0.25, 3]),
    ],
)
def test_times(table, cells, expected):
    assert [row.start for row in table("text;start\n" + "\n".join(f"wa;{c}" for c in cells))] == expected


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["03/04/2016", "18/02/2016"], ["2016-04-03", "2016-02-18"]),
        (["3/4/16 1:05 PM", "2/18/98"], ["2016-03-04T13:05:00", "1998-02-18"]),
        (["03.04.2016", "5/5/2016", ""], ["2016-04-03", "2016-05-05", ""]),
        (["2016", "2016-02", "Sept 1998"], ["2016", "2016-02", "1998-09"]),
        (["2016-02-18 12:28", "2016-02-18T12:28:26Z"], ["2016-02-18T12:28:00", "2016-02-18T12:28:26+00:00"]),
        (["4-Mar-16", "Friday, March 4th, 2016", "2016/3/4", "20160304", "42433"], ["2016-03-04"] * 5),
    ],
)
def test_dates(table, cells, expected):
    assert [row.recorded for row in table("text;date\n" + "\n".join(f"wa;{c}" for c in cells))] == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "is empty"),
        ("a.wav,wa\n", "needs a header row"),
        ("audio,text\na.wav,wa\nb.wav,wa, mi", "line 3: the row has more cells.*double quotes"),
        ("audio,text,speaker\na.wav,wa,\nb.wav,wa, mi,", "line 3: the row has more cells"),
        ("audio,text,\na.wav,wa, mi", "line 2: the row has more cells"),
        ("text,Text\na,b", "line 1: two columns"),
        ("text,start\nwa,soon", "line 2: “soon” is not a time"),
        ("text,start\nwa,-1", "“-1” is not a time"),
        ("audio,start\n,(ms)\na.wav,1500", "is not a time"),
        ("text;start\nwa;2.5\nwa;1,234", "line 3: “1,234” could be thousands"),
        ("text,start,end\nwa,5,2", r"the end \(2 s\) is before"),
        ("text,recorded\nwa,03/04/2016", "could be 2016-04-03 or 2016-03-04"),
        ("text,recorded\nwa,13/4/2016\nwa,4/13/2016\nwa,3/4/2016", "line 4: .* could be"),
        ("text,recorded\nwa,2016-02-30", "is not a date"),
        ("audio,text\na.wav,#NAME?", "a spreadsheet has replaced the text"),
    ],
)
def test_faults_are_named(table, text, message):
    with pytest.raises(EarmarkError, match=rf"t\.csv.*{message}"):
        table(text)


@pytest.mark.parametrize(("name", "separator"), [("t.CSV", ","), ("t.tsv", "\t")])
def test_ordinary_text_is_written_unchanged(tmp_path, name, separator):
    write_table(tmp_path / name, ["text", "score"], [["'aba ŋá-mi", -1.5], ["=mi", None]])
    expected = "\ufefftext,score\n'aba ŋá-mi,-1.5\n'=mi,\n".replace(",", separator)
    assert (tmp_path / name).read_bytes() == expected.encode()


@pytest.mark.parametrize(("name", "separator"), [("t.csv", ","), ("t.tsv", "\t")])
def test_any_text_comes_back_exactly_and_none_is_a_formula(tmp_path, name, separator):
    chance = random.Random(0)
    pieces = [*"=+-@''\"\",;\t\r\n  aŋ1\u2028\xa0", "b.wav", "text"]
    for _ in range(150):
        rows = [
            ["a.wav", *("".join(chance.choices(pieces, k=chance.randrange(5))) for _ in range(2))]
            for _ in range(chance.randrange(1, 4))
        ]
        write_table(tmp_path / name, ["audio", "text", "text_author"], rows)
        assert [[r.audio.name, r.text, r.extra["text_author"]] for r in read_table(tmp_path / name)] == rows
        with (tmp_path / name).open(encoding="utf-8-sig", newline="") as file:
            cells = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
        assert len(cells) == 3 * (len(rows) + 1)
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)


def test_a_failed_write_leaves_the_old_table(tmp_path):
    write_table(tmp_path / "t.tsv", ["text"], [["wa"]])
    with pytest.raises(UnicodeEncodeError):
        write_table(tmp_path / "t.tsv", ["text"], [["mi"], ["\ud800"]])
    assert [row.text for row in read_table(tmp_path / "t.tsv")] == ["wa"]
