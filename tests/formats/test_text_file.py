import random

import pytest

from earmark.errors import EarmarkError
from earmark.formats import text_file
from earmark.formats.text_file import read_text

LETTERS = "aeioukmn \t\r\n'=-áñøʔŋɛɔǃʘ˥˩ʷωώ\u0301\u0303\u0361\u200b\ue000пр日本عر😀"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_is_always_right_however_odd_it_looks(tmp_path, encoding):
    chance = random.Random(0)
    texts = ["", "+/v8 a", "<?xml encoding='latin-1'?>é"]
    texts += ["".join(chance.choices(LETTERS, k=chance.choice([1, 3, 20, 3000]))) for _ in range(60)]
    for text in texts:
        (tmp_path / "a.txt").write_bytes(text.encode(encoding))
        assert read_text(tmp_path / "a.txt") == text


@pytest.mark.parametrize(
    "text", ["café", "él está aquí mañana", "não há coração", "blåbær på øya", "où è già"]
)
def test_short_western_text(tmp_path, text):
    (tmp_path / "a.txt").write_bytes(text.encode("cp1252"))
    assert read_text(tmp_path / "a.txt") == text


@pytest.mark.parametrize(
    "data",
    [
        "привет как дела сегодня".encode("cp1251"),
        "今日は天気がいいですね".encode("cp932"),
        "audio\ttext".encode("utf-16-le"),
        b"PK\x03\x04\x14\x00\x06\x00",
    ],
)
def test_binary_files_and_other_code_pages_are_refused(tmp_path, data):
    (tmp_path / "a.txt").write_bytes(data)
    with pytest.raises(EarmarkError, match=r"a\.txt is not text.*UTF-8"):
        read_text(tmp_path / "a.txt")


def test_missing_and_oversized_files(tmp_path, monkeypatch):
    with pytest.raises(EarmarkError, match=r"a\.txt is missing"):
        read_text(tmp_path / "a.txt")
    monkeypatch.setattr(text_file, "MAX_BYTES", 3)
    (tmp_path / "a.txt").write_bytes(b"four")
    with pytest.raises(EarmarkError, match="too large"):
        read_text(tmp_path / "a.txt")
