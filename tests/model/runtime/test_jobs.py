"""Jobs report progress, stop when cancelled, and give way to later ones."""

from math import inf
from threading import Event

import pytest

from weldline.model.runtime import jobs
from weldline.model.runtime.caching import cached_property
from weldline.model.runtime.jobs import (
    Cancelled,
    Job,
    JobRunner,
    report_progress,
    stop_if_cancelled,
    stop_if_hurried,
    within_budget,
)


def test_a_job_shows_its_progress_and_stops_when_cancelled():
    reported = Event()

    def endless():
        while True:
            report_progress(0.25, "a quarter")
            reported.set()

    job = Job(endless)
    assert reported.wait(30) and not job.wait()
    assert (job.progress.fraction, job.progress.detail) == (0.25, "a quarter")
    job.cancel()
    with pytest.raises(Cancelled):
        job.result()


def test_an_error_reaches_whoever_asks_for_the_result():
    with pytest.raises(ZeroDivisionError):
        Job(lambda: 1 / 0).result()


@pytest.mark.parametrize(("grace", "expected"), [(inf, ["first", "last"]), (0, ["last"])])
def test_only_the_latest_work_follows_the_running_job(grace, expected):
    runner, release, finished = JobRunner(grace), Event(), []

    def work(name):
        release.wait(30)
        report_progress(1)
        finished.append(name)

    for name in ("first", "skipped", "last"):
        runner.submit(lambda name=name: work(name))
    assert runner.collect() is None
    release.set()
    while runner.running:
        assert runner.running.wait(30) and runner.collect()
    assert finished == expected


def test_nothing_is_collected_after_a_cancel():
    runner = JobRunner()
    runner.submit(int)
    runner.submit(int)
    job = runner.running
    runner.cancel()
    assert job.wait(30) and runner.collect() is None


def test_work_within_a_budget_gives_its_result_or_gives_up():
    def endless():
        while True:
            stop_if_cancelled()

    assert within_budget(10.0, lambda: stop_if_cancelled() or 7) == 7
    assert within_budget(0.001, endless) is None
    assert within_budget(10.0, lambda: stop_if_hurried() or 7) is None
    assert Job(lambda: stop_if_hurried() or 7).result() == 7
    stop_if_cancelled()


@pytest.mark.parametrize(("late", "pauses"), [(-1, False), (0.05, True), (1, False)])
def test_work_pauses_only_while_its_watcher_is_busy(monkeypatch, late, pauses):
    now = [100.0]
    monkeypatch.setattr(jobs, "perf_counter", lambda: now[0])
    monkeypatch.setattr(jobs, "sleep", lambda seconds: now.insert(0, now[0] + seconds))
    jobs.Progress(watched_until=100 - late).give_way()
    assert (now[0] > 100) == pauses and now[0] < 100.6


def test_a_property_of_one_instance_does_not_wait_for_that_of_another():
    entered, freed = Event(), Event()

    class Slow:
        def __init__(self, work):
            self.work = work

        @cached_property
        def result(self):
            return self.work()

    job = Job(lambda: Slow(lambda: entered.set() or freed.wait(30)).result)
    assert entered.wait(30)
    quick = Slow(object)
    assert quick.result is quick.result
    freed.set()
    assert job.result()
