import pytest

from earmark.ui.labels.class_names import listed_names, matching, number_keys
from earmark.ui.plots.figure import MOST_ROWS, Matrix


@pytest.mark.parametrize(
    ("classes", "keys"),
    [
        (["b", "a"], {"1": "b", "2": "a"}),
        (list("abcdefghijk"), dict(zip("1234567890", "abcdefghij", strict=True))),
        (["2", "0", "neutral"], {"2": "2", "0": "0"}),
        (["35", "3", "5"], {"5": "5"}),
        (["2nd person", "other", "none"], {"1": "2nd person", "3": "none"}),
    ],
)
def test_a_digit_never_stands_for_one_class_and_begins_another(classes, keys):
    assert number_keys(classes) == keys


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("e", ["e", "E", "é", "exchange_rate"]),
        ("E", ["E", "e", "é", "exchange_rate"]),
        ("e\u0301", ["é", "E", "e", "exchange_rate"]),
        ("up top", ["top_up"]),
        ("chang", ["exchange_rate"]),
        ("3", ["3", "35"]),
        ("-", ["-"]),
        ("zz", []),
    ],
)
def test_the_closest_name_comes_first(typed, found):
    assert matching(typed, ["exchange_rate", "é", "E", "e", "top_up", "35", "3", "-"]) == found


@pytest.mark.parametrize(
    "text", ["a b, c, d", "a b\r\nc\n\nd\n", "a  b,\nc,\nd", "a b\tc\td", "a b; c\nd; c"]
)
def test_names_are_read_as_people_paste_them(text):
    assert listed_names(text) == ["a b", "c", "d"]


def test_a_comma_on_some_lines_is_part_of_a_name():
    assert listed_names("question, polar\nstatement") == ["question, polar", "statement"]


def test_a_large_matrix_is_drawn_with_its_worst_confusion_first_and_saved_whole():
    counts = [[5 * (x == y) for x in range(77)] for y in range(77)]
    counts[70][60], counts[3][4] = 4, 1
    whole = Matrix("", "", "guess", "label", [f"c{at}" for at in range(77)], counts)
    drawn = whole.readable()
    assert (len(drawn.names), drawn.names[:4]) == (MOST_ROWS, ["c70", "c60", "c3", "c4"])
    assert (drawn.counts[0][:2], drawn.counts[-1][-1]) == ([5, 4], 0)
    header, rows = whole.table()
    assert (len(header), rows[70][0], rows[70][61]) == (78, "c70", 4)
