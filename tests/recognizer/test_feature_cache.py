import errno
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Barrier, BrokenBarrierError

import numpy as np
import pytest

from earmark.errors import EarmarkError
from earmark.recognizer import feature_cache
from earmark.recognizer.feature_cache import FeatureCache, Features, Shelved

WRITER = """
import itertools, pathlib, sys, numpy
from earmark.recognizer.feature_cache import FeatureCache
cache = FeatureCache(pathlib.Path(sys.argv[1]))
for n in itertools.count():
    cache.put({sys.argv[2] + str(n): numpy.full((20, 16), n % 100), str(n): numpy.full((3, 16), n % 100)})
    print(n, flush=True)
"""


def arrays(count):
    random = np.random.default_rng(0)
    return {f"clip/{n} ω": random.normal(size=(n + 1, 16)) for n in range(count)}


def intact(cache, stored):
    """The keys that can be read. Whatever is read must be exactly what was stored."""
    found = {key: features for key in stored if (features := cache.get(key))}
    for key, features in found.items():
        np.testing.assert_array_equal(features.dense(), Features.of(stored[key]).dense())
    return list(found)


def test_each_channel_keeps_its_own_precision():
    array = np.random.default_rng(0).normal(size=(50, 5)) * [0, 0.01, 1, 100, 1e5]
    features = Features.of(array)
    assert (features.frames, features.values.dtype, features.dense().dtype) == (50, np.int8, np.float32)
    assert (np.abs(features.dense() - array) <= np.abs(array).max(axis=0) / 250).all()


def test_features_outlive_the_cache_object_and_span_shards(tmp_path, monkeypatch):
    monkeypatch.setattr(feature_cache, "_SHARD_BYTES", 300)
    stored = arrays(10)
    cache = FeatureCache(tmp_path / "new")
    assert cache.missing([*stored, *stored]) == list(stored)
    assert cache.get("absent") is None
    cache.put(stored)
    assert cache.missing([*stored, "absent"]) == ["absent"]
    assert len(list(tmp_path.glob("new/*.shard"))) > 2
    assert intact(FeatureCache(tmp_path / "new"), stored) == list(stored)


def test_one_second_utterances_take_under_150_mb_an_hour(tmp_path):
    FeatureCache(tmp_path).put({str(n): np.ones((50, 768)) for n in range(36)})
    assert 100 * sum(file.stat().st_size for file in tmp_path.iterdir()) < 150e6


@pytest.mark.parametrize("suffix", ["index", "shard"])
@pytest.mark.parametrize("damage", ["flip", "cut", "delete", "junk"])
@pytest.mark.parametrize("reopen", [False, True])
def test_damage_is_never_read_and_can_be_mended(tmp_path, suffix, damage, reopen):
    stored = arrays(8)
    for seed in range(8):
        folder = tmp_path / str(seed)
        cache = FeatureCache(folder)
        cache.put(stored)
        assert not cache.missing(stored)
        [file] = folder.glob(f"*.{suffix}")
        data = bytearray(file.read_bytes())
        place = np.random.default_rng(seed).integers(len(data))
        data[place] ^= damage == "flip"
        file.write_bytes({"cut": data[:place], "junk": data + b"junk"}.get(damage, data))
        if damage == "delete":
            file.unlink()
        if reopen:
            cache = FeatureCache(folder)
        readable = intact(cache, stored)
        assert len(readable) >= {"flip": 7, "junk": 8}.get(damage, 0)
        lost = FeatureCache(folder).missing(stored)
        assert set(lost) >= set(stored) - set(readable)
        cache.put({key: stored[key] for key in lost})
        assert intact(cache, stored) == intact(FeatureCache(folder), stored) == list(stored)
        assert all(shard.with_suffix(".index").exists() for shard in folder.glob("*.shard"))


def test_the_folder_may_be_deleted_while_in_use(tmp_path):
    stored = arrays(3)
    cache = FeatureCache(tmp_path / "cache")
    cache.put(stored)
    assert not cache.missing(stored)
    shutil.rmtree(tmp_path / "cache")
    assert cache.missing(stored) == list(stored)
    cache.put(stored)
    assert intact(cache, stored) == list(stored)


def test_two_writers_killed_in_mid_flow_lose_nothing_they_finished(tmp_path):
    command = [sys.executable, "-c", WRITER, tmp_path]
    reader = FeatureCache(tmp_path)
    with (
        subprocess.Popen([*command, "a"], stdout=subprocess.PIPE) as first,
        subprocess.Popen([*command, "b"], stdout=subprocess.PIPE) as second,
    ):
        try:
            for n in range(200):
                assert int(first.stdout.readline()) == int(second.stdout.readline()) == n
                assert not reader.missing([f"a{n}", f"b{n}"])
        finally:
            first.kill()
            second.kill()
    cache = FeatureCache(tmp_path)
    for writer in ("a", "b", ""):
        for n in range(200):
            np.testing.assert_allclose(cache.get(f"{writer}{n}").dense(), n % 100, rtol=0.01)


def test_a_full_disk_is_named_and_writing_resumes(tmp_path, monkeypatch):
    stored = arrays(4)
    cache = FeatureCache(tmp_path)
    cache.put(arrays(2))
    real_open = Path.open

    def fill_up(path, mode):
        with real_open(path, mode) as file:
            file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", fill_up)
        with pytest.raises(EarmarkError, match="could not be written: No space left"):
            cache.put(stored)
    cache.put({key: stored[key] for key in cache.missing(stored)})
    assert intact(FeatureCache(tmp_path), stored) == list(stored)


def test_two_threads_that_miss_shelved_features_both_get_a_message(tmp_path, monkeypatch):
    cache, meeting = FeatureCache(tmp_path / "cache"), Barrier(2)
    cache.put({"one": np.ones((2, 16))})
    shelved = Shelved(cache.get("one"), cache, "one")
    shutil.rmtree(cache.folder)

    def slowly(shard):
        with suppress(BrokenBarrierError):
            meeting.wait(0.2)
        return cache.folder / shard

    monkeypatch.setattr(cache, "_data_path", slowly)
    with ThreadPoolExecutor(2) as pool:
        reads = [pool.submit(shelved.dense) for _ in range(2)]
    assert [type(read.exception()) for read in reads] == [EarmarkError] * 2
