"""Background jobs."""

import threading
import time

import pytest
from sklearn.base import clone
from sklearn.impute import IterativeImputer

from preplab.reading.isolated import stream
from preplab.runtime import jobs, progress
from preplab.runtime.cache import Cache
from preplab.runtime.errors import DiskError
from preplab.runtime.parallel import in_threads
from tests.helpers import normal

SLOT = jobs.Slot("user", "project", "step")


def test_a_job_is_shared_until_outdated_and_then_stops_between_blocks():
    release = threading.Event()

    def work():
        release.wait(10)
        progress.report("block")
        return "done"

    old = jobs.start(SLOT, "old", work)
    assert jobs.start(SLOT, "old", work) is old
    new = jobs.start(SLOT, "new", work)
    release.set()
    assert new.future.result() == "done" and isinstance(old.future.exception(), progress.Cancelled)


@pytest.fixture
def endless():
    """Starts work that goes on until it is cancelled, and waits until it has begun or is queued."""

    def start(user, project, purpose, recipe=""):
        def work():
            while True:
                progress.report("Turning")
                time.sleep(0.005)

        return jobs.start(jobs.Slot(user, project, purpose), "key", work, recipe=recipe)

    yield start
    jobs.cancel_all()


def has_begun(job):
    deadline = time.monotonic() + 10
    while job.label == jobs.WAITING and time.monotonic() < deadline:
        time.sleep(0.005)
    return job.label != jobs.WAITING


def test_one_user_cannot_take_every_place_and_the_server_has_a_limit(endless, monkeypatch):
    monkeypatch.setenv("PREPLAB_MAX_JOBS", "5")
    *mine, fifth = [endless("me", f"project {n}", "step") for n in range(5)]
    yours, theirs = endless("you", "a", "step"), endless("them", "b", "step")
    assert all(map(has_begun, [*mine, yours]))
    assert fifth.label == theirs.label == jobs.WAITING
    assert jobs.at_work("me") == [*mine, fifth]
    yours.cancel()
    assert has_begun(theirs) and fifth.label == jobs.WAITING
    fifth.cancel()
    assert isinstance(fifth.future.exception(0), progress.Cancelled)


def test_a_new_recipe_stops_only_the_work_that_is_not_asked_for_again(endless):
    forest, scores = endless("me", "a", "forest", "old"), endless("me", "a", "scores", "old")
    other = endless("me", "b", "scores", "old")
    assert endless("me", "a", "forest", "new") is forest
    jobs.forget_outdated("a", "new")
    assert isinstance(scores.future.exception(10), progress.Cancelled)
    assert jobs.at_work("me") == [forest, other]


def test_a_failure_waits_to_be_told_and_can_then_be_tried_again():
    def fail():
        raise DiskError("full")

    job = jobs.start(SLOT, "failing", fail)
    job.future.exception(10)
    assert jobs.start(SLOT, "failing", fail) is job
    with pytest.raises(DiskError, match="full"):
        jobs.result_of(job)
    assert jobs.result_of(jobs.start(SLOT, "failing", lambda: "room")) == "room"


def test_work_that_waits_for_the_same_result_can_be_cancelled():
    cache, begun, release = Cache(10**6), threading.Event(), threading.Event()
    first = jobs.start(SLOT, "a", lambda: cache.get("k", lambda: begun.set() or release.wait(30)))
    begun.wait(10)
    second = jobs.start(jobs.Slot("user", "project", "next"), "b", lambda: cache.get("k", bool))
    second.cancel()
    assert isinstance(second.future.exception(10), progress.Cancelled) and first.is_at_work
    release.set()
    jobs.cancel_all()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("calls", [1, 2], ids=["in the job's thread", "in its workers"])
def test_a_library_call_that_makes_no_reports_is_interrupted(calls):
    table = normal(500, 5)
    endless_fit = IterativeImputer(max_iter=10**9, tol=0)
    begun = threading.Event()

    def fit(_):
        begun.set()
        clone(endless_fit).fit(table.mask(table > 1))

    job = jobs.start(SLOT, "fit", lambda: in_threads(fit, range(calls), "Fitting"))
    begun.wait(10)
    jobs.forget(SLOT)
    assert isinstance(job.future.exception(30), progress.Cancelled)


def test_a_reader_in_its_own_process_is_ended_though_it_sends_nothing():
    job = jobs.start(SLOT, "read", lambda: list(stream(time.sleep, 600, memory=2**30)))
    assert has_begun(job)
    jobs.forget(SLOT)
    assert isinstance(job.future.exception(30), progress.Cancelled)
