"""Ends runs: those that are terminated in the UI, and those whose process has died.

Dagster can do neither for a run that it didn't launch. So each run watches its own status, and holds a lock.
"""

import _thread
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import dagster as dg
from filelock import FileLock, Timeout

_POLL_SECONDS = 0.5
_SECONDS_TO_WIND_DOWN = 15
_SECONDS_TO_START = 180
_UNDER_WAY = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]
_DIED = "The process of this run has died. What it finished is kept, so Re-execute goes on from there."


class Launcher(dg.DefaultRunLauncher):
    """Dagster's launcher, with a Terminate that also stops runs from `tls run`. `dagster.yaml` names it."""

    def register_instance(self, instance: dg.DagsterInstance) -> None:
        super().register_instance(instance)
        self._owner = instance

    def terminate(self, run_id: str) -> bool:
        run = self._owner.get_run_by_id(run_id)
        if not run or run.is_finished:
            return False
        self._owner.report_run_canceling(run)
        clear_dead_runs(self._owner)
        return True


def _lock_file(instance: dg.DagsterInstance, run_id: str) -> Path:
    return Path(instance.root_directory, "alive", f"{run_id}.lock")


@contextmanager
def stoppable(instance: dg.DagsterInstance, run_id: str) -> Iterator[None]:
    """Holds a run's lock while it works, and interrupts it if it is terminated in the UI."""
    path, done = _lock_file(instance, run_id), threading.Event()
    watcher = threading.Thread(target=_interrupt_when_stopped, args=(instance, run_id, done), daemon=True)
    with FileLock(path):
        try:
            clear_dead_runs(instance)
            # Only the main thread can be interrupted, and if the run isn't in it, other work is.
            if threading.current_thread() is threading.main_thread():
                watcher.start()
            yield
        finally:
            done.set()
            _remove(path)


def _remove(path: Path) -> None:
    # Windows refuses while the file is open, and its locks remove their own files.
    with suppress(OSError):
        path.unlink()


def _interrupt_when_stopped(instance: dg.DagsterInstance, run_id: str, done: threading.Event) -> None:
    while not done.is_set():
        run = instance.get_run_by_id(run_id)
        if done.is_set() or (run and run.status == dg.DagsterRunStatus.STARTED):
            done.wait(_POLL_SECONDS)
            continue
        if os.name == "posix":
            # A real signal also wakes a thread that is waiting.
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
        else:
            _thread.interrupt_main()
        done.wait(_SECONDS_TO_WIND_DOWN)


@contextmanager
def interruption_cancels(instance: dg.DagsterInstance, run_id: str) -> Iterator[None]:
    """Records a Ctrl-C as a cancellation. Dagster would call it a failure, which the nightly schedule retries."""
    try:
        yield
    except (KeyboardInterrupt, dg.DagsterExecutionInterruptedError):
        if (run := instance.get_run_by_id(run_id)) and run.status == dg.DagsterRunStatus.STARTED:
            instance.report_run_canceling(run, "Interrupted.")
        raise


def clear_dead_runs(instance: dg.DagsterInstance) -> None:
    """Ends the runs whose process has died, each of which would hold one of the queue's places for ever."""
    for listed in instance.get_runs(dg.RunsFilter(statuses=_UNDER_WAY)):
        # It may have ended since it was listed.
        if _is_dead(instance, listed.run_id) and (run := instance.get_run_by_id(listed.run_id)) and not run.is_finished:
            was_stopped = run.status == dg.DagsterRunStatus.CANCELING
            (instance.report_run_canceled if was_stopped else instance.report_run_failed)(run, _DIED)
            _remove(_lock_file(instance, run.run_id))


def _is_dead(instance: dg.DagsterInstance, run_id: str) -> bool:
    path = _lock_file(instance, run_id)
    if not path.exists():
        # It has yet to take its lock, or has just given it up, unless it died at such a moment.
        last = instance.get_records_for_run(run_id, limit=1, ascending=False).records
        return not last or time.time() - last[0].timestamp > _SECONDS_TO_START
    try:
        with FileLock(path, timeout=0):
            return True
    except Timeout:
        return False
