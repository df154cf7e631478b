"""Callbacks, signals, threads, forks, and the end of the process."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pyarrow as pa
import pytest

import recsys

ENDLESS = {"model": "als", "options": {"factors": 128, "epochs": 10_000}}


@pytest.mark.parametrize("exception", [ZeroDivisionError(), KeyboardInterrupt(), SystemExit(3)])
def test_an_exception_of_the_callback_cancels(trained, exception):
    def progress(_):
        raise exception

    for call in trained.train, trained.evaluate:
        with pytest.raises(type(exception)) as caught:
            call(progress=progress)
        assert caught.value is exception
        assert caught.traceback[-1].name == "progress"
    assert trained.recommend(1).model_version == 1


def test_the_callback_may_use_the_engine(trained):
    seen = []

    def progress(now):
        trained.add_events([{"user": "new", "item": 1}])
        seen.append((now, trained.recommend(1).model_version))
        return True

    assert trained.train("als", progress=progress)["version"] == 2
    assert seen
    assert all(now.stage and 0 <= now.fraction <= 1 and version == 1 for now, version in seen)
    assert len(list(trained.scan(user="new"))) == len(seen)


def test_closing_in_the_callback_loses_nothing(tmp_path, ratings):
    engine = recsys.open(tmp_path / "db")
    engine.add_events(ratings)
    engine.train("als", progress=lambda _: engine.close())
    assert not (tmp_path / "db-wal").exists()
    assert recsys.open(tmp_path / "db").recommend(1).model_version == 1


def test_a_callback_queries_while_another_thread_closes(trained):
    with ThreadPoolExecutor(1) as pool, pytest.raises(ValueError, match="closed"):
        trained.train("als", progress=lambda _: (pool.submit(trained.close).result(60), trained.recommend(1)))


def test_closing_under_busy_threads(tmp_path):
    engine = recsys.open(tmp_path / "db", durability="process")
    under_way = threading.Barrier(5)

    def work(user):
        added = 0
        with contextlib.suppress(recsys.InvalidValueError):
            while True:
                engine.add_events([{"user": user, "item": added}])
                added += 1
                engine.recommend(user)
                if added == 20:
                    under_way.wait(60)
        return added

    with ThreadPoolExecutor(4) as pool:
        counts = pool.map(work, range(4))
        under_way.wait(60)
        engine.close()
    assert not (tmp_path / "db-wal").exists()
    assert recsys.open(tmp_path / "db").describe()["events"] == sum(counts) >= 80


def test_threads_get_their_own_answers_and_share_an_import(trained):
    with ThreadPoolExecutor(4) as pool, trained.import_begin() as load:
        users = list(range(60)) * 20
        assert list(pool.map(trained.recommend, users)) == list(trained.recommend_batch(users))
        list(pool.map(load.append, [[{"user": user, "item": 1}] * 50 for user in range(40)]))
    assert load.report["added"] == 2000


@contextlib.contextmanager
def once_the_gil_is_released(action):
    """Python is kept from switching threads by itself, so `action` runs only if the block lets go of the GIL."""
    gate = threading.Lock()
    gate.acquire()
    thread = threading.Thread(target=lambda: gate.acquire() and action())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    thread.start()
    gate.release()
    try:
        yield
    finally:
        sys.setswitchinterval(interval)
        thread.join()


@pytest.mark.parametrize(
    "call",
    [
        lambda engine: engine.recommend(1),
        lambda engine: engine.recommend_batch(range(60)),
        lambda engine: engine.add_events([{"user": 1, "item": 1}]),
        lambda engine: engine.train("popular"),
    ],
)
def test_the_gil_is_released(trained, call):
    ran = []
    with once_the_gil_is_released(lambda: ran.append(True)):
        assert any((call(trained), ran)[1] for _ in range(200_000))


def interrupt():
    os.kill(os.getpid(), signal.SIGINT)


@pytest.fixture
def ctrl_c():
    """A process that was started in the background ignores SIGINT."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_stops_training(trained, ctrl_c):
    with pytest.raises(KeyboardInterrupt), once_the_gil_is_released(interrupt):
        trained.train(**ENDLESS)
    assert trained.recommend(1).model_version == 1


def test_ctrl_c_stops_evaluation(trained, ctrl_c):
    reports = []
    with pytest.raises(KeyboardInterrupt), once_the_gil_is_released(interrupt):
        trained.evaluate(models=[ENDLESS], progress=reports.append)
    assert len(reports) < ENDLESS["options"]["epochs"] / 2


def test_ctrl_c_stops_the_import_of_a_table(engine, ctrl_c):
    batch = pa.record_batch({"user": range(10_000), "item": range(10_000)})
    stream = pa.Table.from_batches([batch] * 2000).__arrow_c_stream__()
    with pytest.raises(KeyboardInterrupt), once_the_gil_is_released(interrupt):
        engine.import_arrow(SimpleNamespace(__arrow_c_stream__=lambda: stream))
    assert engine.describe()["events"] == 0


def test_ctrl_c_in_the_generator_of_a_table(engine, ctrl_c):
    batch = pa.record_batch({"user": [1], "item": [1]})
    batches = (signal.raise_signal(signal.SIGINT) if second else batch for second in range(2))
    with pytest.raises(KeyboardInterrupt):
        engine.import_arrow(pa.RecordBatchReader.from_batches(batch.schema, batches))
    assert engine.describe()["events"] == 0


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_of_fork_opens_the_file_again(tmp_path, ratings):
    engine = recsys.open(tmp_path / "db")
    engine.add_events(ratings)
    engine.train("als")
    batch, load = engine.recommend_batch([1]), engine.import_begin()
    load.append(ratings[:1])
    if (child := os.fork()) == 0:
        failed = True
        try:
            for call in lambda: engine.recommend(1), lambda: load.append(ratings):
                with pytest.raises(ValueError, match="fork"):
                    call()
            load.abort()
            engine.close()
            with recsys.open(tmp_path / "db") as own:
                assert own.recommend(1) == batch[0]
                own.train("als")
            failed = False
        finally:
            os._exit(failed)
    assert os.waitpid(child, 0)[1] == 0
    assert load.commit()["added"] == 1
    assert engine.recommend(1).model_version == 2


@pytest.mark.parametrize(
    "work",
    [
        "engine.recommend(1, rules={'seen': 'allow'})",
        "engine.add_events({'user': 1, 'item': sum(range(9))} for _ in range(1000))",
        "engine.train('als', progress=lambda _: sum(range(1000)))",
    ],
)
def test_the_process_may_end_under_daemon_threads(work):
    program = f"""
import recsys, threading, time
engine = recsys.open()
engine.add_events({{"user": user, "item": user % 7}} for user in range(100))
def work():
    while True:
        {work}
for _ in range(2):
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.05)
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60, check=False)
    assert (ended.returncode, ended.stderr) == (0, b"")
