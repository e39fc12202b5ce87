from concurrent.futures import ThreadPoolExecutor

import pytest

from ridgegate.errors import StoreError
from ridgegate.store import score_log
from ridgegate.store.score_log import ScoreLog


def numbers(log):
    return [record["n"] for record in log.records()]


def test_a_torn_line_costs_only_itself(tmp_path, caplog):
    log = ScoreLog(tmp_path)
    log.append({"n": 1})
    log.append({"n": 2})
    (segment,) = log.folder.iterdir()
    segment.write_bytes(segment.read_bytes()[:-9])
    log.append({"n": 3})
    assert numbers(log) == [1, 3]
    assert "line 2" in caplog.text


def test_records_keep_their_order_across_files(tmp_path, monkeypatch):
    monkeypatch.setattr(score_log, "SEGMENT_BYTES", 100)
    log = ScoreLog(tmp_path)
    for number in range(25):
        log.append({"n": number})
    assert numbers(log) == list(range(25))
    assert len(list(log.folder.iterdir())) > 10


def test_writers_at_the_same_moment_lose_nothing(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: ScoreLog(tmp_path).append({"n": number}), range(40)))
    assert sorted(numbers(ScoreLog(tmp_path))) == list(range(40))


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "log").touch()
    with pytest.raises(StoreError, match="log: a file, where a folder is needed"):
        ScoreLog(tmp_path).append({})
