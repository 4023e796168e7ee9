import math

import pytest

from earmark.errors import EarmarkError
from earmark.formats.arpa import read_arpa, write_arpa
from earmark.language.training import train_ngram

SMALL = """\\data\\
ngram 1=4
ngram 2=1
ngram 3=1

\\1-grams:
-99 <s> -0.5
-1 </s>
-0.25 a -0.125
-2 b\u00a0c

\\2-grams:
-0.5 <s> a

\\3-grams:
-0.0625 a a </s>

\\end\\
"""


def log10(model, tokens):
    return model.log_prob(tokens) / math.log(10)


@pytest.mark.parametrize("order", [1, 2, 5, 30])
def test_round_trip_keeps_scores_and_awkward_tokens(order):
    tokens = [" ", "<s>", "</s>", "<unk>", "<U+0020>", "", "\\end\\", "a b", "\n", "\u2028", "ώ", "-1"]
    text = [tokens, tokens[::2], tokens[::-1], []]
    model = train_ngram(text, order)
    again = read_arpa(write_arpa(model), "m.arpa")
    assert again.vocabulary == model.vocabulary
    for sentence in [*text, tokens[3:7], ["new", " "]]:
        assert again.log_prob(sentence) == pytest.approx(model.log_prob(sentence), abs=1e-5)


@pytest.mark.parametrize("text", [SMALL, "\ufeff" + SMALL.replace("\n", " \r\n"), "A title\n\n" + SMALL])
def test_missing_contexts_and_unknown_tokens(text):
    model = read_arpa(text, "m.arpa")
    assert log10(model, ["a", "a"]) == pytest.approx(-0.5 - 0.125 - 0.25 - 0.0625)
    assert log10(model, ["b\u00a0c"]) == log10(model, ["new"]) == pytest.approx(-0.5 - 2 - 1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\data\\", "", "not an ARPA"),
        ("\\end\\", "", "cut short"),
        ("ngram 2=1", "ngram two", "line 3"),
        ("ngram 2=1", "ngram 2=5", "line 12: .* 5 2-grams, but 1"),
        ("ngram 3=1", "ngram 3=1\nngram 4=1", "line 19: the model ends"),
        ("-0.25 a", "nan a", "line 9"),
        ("-0.25 a", "x a", "line 9"),
        ("-0.5 <s> a", "-0.5 <s>", "line 13"),
        ("-0.5 <s> a", "-0.5 <s> z", "line 13: “z”"),
        ("b\u00a0c", "a", "line 10: .* twice"),
    ],
)
def test_faults_name_the_line(old, new, message):
    with pytest.raises(EarmarkError, match=rf"^m\.arpa.*{message}"):
        read_arpa(SMALL.replace(old, new), "m.arpa")


def test_other_tools_files_score_as_their_tables_say(shared):
    files = sorted((shared / "formats" / "arpa").iterdir())
    assert files
    for path in files:
        text = path.read_text(encoding="utf-8")
        rows = [[*line.split("\t"), 0] for line in text.splitlines() if "\t" in line]
        table = {tuple(row[1].split()): (float(row[0]), float(row[2])) for row in rows}

        def score(gram, table=table):
            return table[gram][0] if gram in table else table.get(gram[:-1], (0, 0))[1] + score(gram[1:])

        model = read_arpa(text, path.name)
        for gram in list(table)[:: 1 + len(table) // 300]:
            sentence = [token for token in gram if token not in ("<s>", "</s>")] * 2
            marked = ("<s>", *sentence, "</s>")
            expected = sum(score(marked[:stop]) for stop in range(2, len(marked) + 1))
            assert log10(model, sentence) == pytest.approx(expected, abs=1e-4)
