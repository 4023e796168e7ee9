import shutil
from types import SimpleNamespace

import pytest

from earmark.corpus.records import Kind
from earmark.errors import EarmarkError
from earmark.loop import item_features
from earmark.loop.item_features import ItemFeatures
from earmark.loop.settings import change_settings
from earmark.progress import finish
from earmark.recognizer.encoder_catalog import encoder_spec
from tests.factories import bring, noise_file


@pytest.fixture
def items(project, tmp_path):
    noise_file(tmp_path / "tape.wav", 6)
    (tmp_path / "t.csv").write_text(
        "audio,start,end\n" + "".join(f"tape.wav,{n},{n + 1}\n" for n in range(6))
    )
    bring(project.folder, tmp_path / "t.csv")
    return project.items.all(Kind.UTTERANCE)


def source(project):
    return ItemFeatures(project, encoder_spec("log-mel"), [])


def stored_bytes(project):
    return sum(path.stat().st_size for path in project.cache_folder.rglob("*.shard"))


def test_encoding_resumes_where_it_stopped(project, items, monkeypatch):
    monkeypatch.setattr(item_features, "BATCH_SECONDS", 2)
    job = source(project).prepare(items)
    while next(job).done < 4:
        pass
    job.close()
    assert source(project).cached(items) == items[:4]
    before, reports = stored_bytes(project), []
    assert finish(source(project).prepare(items), reports.append) == items
    assert {report.total for report in reports} == {2}
    assert stored_bytes(project) == before * 6 / 4


def test_room_is_checked_first_on_the_disk_that_holds_the_features(project, items, tmp_path, monkeypatch):
    (stick := tmp_path / "stick").mkdir()
    change_settings(project, features_folder=str(stick / "not yet"))
    monkeypatch.setattr(
        shutil, "disk_usage", lambda path: SimpleNamespace(free=3e6 if path == stick else 1e12)
    )
    for job in (source(project).prepare(items), source(project).copies(items)):
        with pytest.raises(EarmarkError, match="stick has 3 MB free"):
            finish(job)
    assert not any(stick.iterdir())


def test_copies_at_other_speeds_go_once_they_are_not_needed(project, items):
    finish(source(project).prepare(items))
    plain = stored_bytes(project)
    assert [len(own) for own in finish(source(project).copies(items)).values()] == [2] * 6
    assert stored_bytes(project) > 2 * plain
    finish(source(project).copies([]))
    assert stored_bytes(project) == plain
