import shutil
from concurrent.futures import ThreadPoolExecutor

from ridgegate.store.log_summary import summaries
from ridgegate.store.score_log import ScoreLog

SCORE = {"ev": 0.5, "accepted": True, "decision": None}


def numbers(log):
    return [record["seq"] for record in log.scores.records()]


def test_a_line_torn_at_any_byte_costs_only_itself(tmp_path):
    log = ScoreLog(tmp_path)
    log.append({"n": 1}, {"n": 2})
    file = log.scores.folder / "000001.jsonl"
    whole = file.read_bytes()
    for length in range(whole.index(b"\n") + 1, len(whole) - 1, 7):
        for rest in b"", bytes(5000):  # a card may leave zeros where the data was to go
            file.write_bytes(whole[:length] + rest)
            log.append({"n": 3})
            assert [(r["seq"], r["n"]) for r in log.scores.records()] == [(1, 1), (2, 3)]


def test_writers_side_by_side_never_share_a_number(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: ScoreLog(tmp_path).append(SCORE), range(40)))
    assert numbers(ScoreLog(tmp_path)) == list(range(1, 41))


def test_the_cap_holds_and_says_what_it_dropped(tmp_path):
    log = ScoreLog(tmp_path, max_megabytes=0.1)
    for _ in range(100):
        log.append(*[SCORE] * 10)
        assert sum(file.stat().st_size for file in tmp_path.glob("*/*.jsonl")) <= 100_000
    kept, drops = numbers(log), list(log.events.records())
    dropped = [n for drop in drops for n in range(drop["first_seq"], drop["last_seq"] + 1)]
    assert dropped + kept == list(range(1, 1001)) and len(kept) > 300
    (summary,) = summaries([log])
    assert (summary.captures, summary.dropped, summary.missing) == (len(kept), len(dropped), 0)


def test_following_gives_each_whole_record_once_across_files(tmp_path):
    log = ScoreLog(tmp_path, max_megabytes=0.1)
    followed, seen = log.scores.follow(), []
    for _ in range(12):
        log.append(*[SCORE] * 10)
        with max(log.scores.folder.iterdir()).open("a") as file:
            file.write('{"seq": 9')
        seen += [record["seq"] for record in iter(followed.__next__, None)]
    assert seen == list(range(1, 121)) and len(list(log.scores.folder.iterdir())) > 1


def test_overlapping_copies_count_once_and_a_removed_record_is_missed(tmp_path):
    unit, other = ScoreLog(tmp_path / "unit"), ScoreLog(tmp_path / "other")
    unit.append(SCORE, SCORE)
    shutil.copytree(tmp_path / "unit", tmp_path / "copy")
    unit.append(SCORE | {"ev": 0.2, "accepted": False})
    other.append(SCORE, SCORE, SCORE)
    file = other.scores.folder / "000001.jsonl"
    file.write_text("".join(file.read_text().splitlines(keepends=True)[::2]))
    found = {s.unit: s for s in summaries([unit, other, ScoreLog(tmp_path / "copy")])}
    assert (found[unit.unit].captures, found[unit.unit].accepted) == (3, 2)
    assert (found[unit.unit].mean_ev, found[other.unit].missing) == (0.4, 1)
