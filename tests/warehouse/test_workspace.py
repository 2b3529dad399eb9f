import errno
import os
import shutil

import duckdb
import pytest
from scripted import write_dataset

BOARD = "SELECT experiment, ar1, date_f1 FROM leaderboard"


@pytest.fixture
def board(tls, tmp_path):
    tls.add(write_dataset(tmp_path / "d", topics=3))
    tls.compute("datewise")
    return tls.sql(BOARD)


def test_a_moved_workspace_needs_neither_its_old_place_nor_its_source(tls, board, tmp_path, monkeypatch):
    tls.root = tls.root.rename(tmp_path / "topic=moved")
    shutil.rmtree(tmp_path / "d")
    assert not any(tally["computed"] for tally in tls.compute("datewise").values())
    with duckdb.connect(tls.root / "tls.duckdb") as connection:
        assert connection.sql(BOARD).fetchall() == board
        assert tls.sql(BOARD) == board


def test_a_newer_format_is_refused_untouched(tls, board):
    (tls.root / "workspace.json").write_text('{"format": 99}')
    before = {path: path.stat().st_mtime_ns for path in tls.root.rglob("*")}
    for command in (("sql", "FROM tasks"), ("run", "datewise"), ("import", "d", "--name", "d"), ("gc", "--delete")):
        outcome = tls(*command)
        assert (outcome.code, "format 99" in outcome.err) == (2, True)
    assert before == {path: path.stat().st_mtime_ns for path in tls.root.rglob("*")}


def test_a_damaged_file_is_named_and_rebuilt(tls, board, capsys):
    everything = "SELECT (SELECT count(*) FROM clusters), (SELECT count(*) FROM lineage JOIN configs USING (config))"
    before = tls.sql(everything)
    patterns = (
        "results/clusters/* results/corpus/* results/timelines/0.parquet records/* ledger/metrics/* ledger/imports/*"
    )
    for pattern in [*patterns.split(), "configs/*", "datasets/*", "recipes/*", "spares/datasets/*", "tls.duckdb"]:
        path = max(tls.root.glob(pattern), key=lambda path: path.stat().st_size)
        path.write_bytes(path.read_bytes()[:100])
        tls.compute("datewise")
        assert f"{path} is damaged" in capsys.readouterr().err
    assert (tls.sql(BOARD), tls.sql(everything)) == (board, before)


def test_a_query_answers_around_damage_and_says_what_is_missing(tls, board):
    path = max(tls.root.glob("results/timelines/*"), key=lambda path: path.stat().st_size)
    path.write_bytes(b"no table")
    (tls.root / "calls" / "00" / "00ff.json").write_bytes(b'{"call": "\xff')
    topics = "SELECT count(DISTINCT topic) AS n FROM timelines, (SELECT count(*) FROM calls)"
    for _ in range(2):
        outcome = tls("sql", topics, "--format", "json")
        assert (outcome.json, f"{path} is damaged" in outcome.err, "00ff.json" in outcome.err) == (
            [{"n": 2}],
            True,
            True,
        )
    tls.compute("datewise")
    assert tls("gc", "--delete").code == 0
    outcome = tls("sql", topics, "--format", "json")
    assert (outcome.json, outcome.err) == ([{"n": 3}], "")


def test_dagsters_own_database_is_set_aside_when_damaged(tls, board):
    (path := tls.root / "dagster" / "history" / "runs.db").parent.mkdir(parents=True)
    path.write_bytes(b"no database" * 100)
    outcome = tls("run", "datewise")
    assert (outcome.code, f"{path} is damaged" in outcome.err) == (0, True)


def test_a_disk_that_fills_up_loses_nothing(tls, board, monkeypatch):
    real, room = os.fsync, iter(range(10))

    def fsync(descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        real(descriptor)

    with monkeypatch.context() as patched:
        patched.setattr(os, "fsync", fsync)
        outcome = tls("run", "clust")
    assert (outcome.code, "No space left" in outcome.err, "Traceback" in outcome.err) == (1, True, False)
    assert tls.sql(BOARD) == board
    tls.compute("clust", name="clust")
    assert tls.one("SELECT tasks FROM leaderboard WHERE experiment = 'clust'") == 3


def test_gc_keeps_what_kept_numbers_rest_on(tls, board):
    tls.compute("martschat")
    tls.compute("tran", topics=["t0"])
    history, current = "SELECT count(*) FROM metrics_history", "FROM timeline_sources ORDER BY ALL"
    before, sources = tls.one(history), tls.sql(current)
    orphan = tls.root / "results" / "metrics" / f"{'f' * 32}.parquet"
    shutil.copy(tls.root / "results" / "metrics" / "0.parquet", orphan)
    assert tls("gc", "--superseded").code == 0
    assert orphan.exists()
    assert tls("gc", "--delete").code == 0
    assert (orphan.exists(), tls.one(history)) == (False, before)
    tls("gc", "--delete", "--superseded", "--calls")
    assert (tls.one(history) < before, tls.sql(current)) == (True, sources)
    assert not any(tally["computed"] for tally in tls.compute("tran", topics=["t0"]).values())


def test_a_snapshot_stands_alone(tls, board, tmp_path):
    assert tls("snapshot", "one.duckdb").code == 0
    for path in (tls.root / "tls.duckdb", tmp_path / "one.duckdb"):
        # The number in a file's header that DuckDB 1.4 and 1.5 check. 65 is storage version v1.2.0.
        assert int.from_bytes(path.read_bytes()[12:20], "little") == 65
    shutil.rmtree(tls.root)
    with duckdb.connect(tmp_path / "one.duckdb") as connection:
        assert connection.sql(BOARD).fetchall() == board
        assert connection.sql("SELECT count(*) FROM corpus").fetchall() == [(33,)]


@pytest.mark.parametrize("stays_open", [False, True])
def test_a_users_own_table_is_kept_when_the_views_are_made_again(tls, tmp_path, stays_open):
    tls.add(write_dataset(tmp_path / "d", topics=1))
    (tls.root / "catalogue.stamp").unlink()
    assert tls("sql", "FROM tasks").err == ""
    with duckdb.connect(tls.root / "tls.duckdb") as connection:
        connection.execute("CREATE TABLE mine AS SELECT 42 AS n")
        if not stays_open:
            connection.close()
        (tls.root / "catalogue.stamp").unlink()
        assert "tls-kept-1.duckdb" in tls("sql", "FROM tasks").err
    with duckdb.connect(tls.root / "tls-kept-1.duckdb") as connection:
        assert connection.sql("FROM mine").fetchall() == [(42,)]
