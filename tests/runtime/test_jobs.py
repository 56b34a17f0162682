"""Background jobs."""

import threading

from preplab.runtime import jobs, progress


def test_a_job_is_shared_until_outdated_and_then_stops_between_blocks():
    release = threading.Event()

    def work():
        release.wait(10)
        progress.report("block")
        return "done"

    old = jobs.start(("project", "step"), "old", work)
    assert jobs.start(("project", "step"), "old", work) is old
    new = jobs.start(("project", "step"), "new", work)
    release.set()
    assert new.future.result() == "done" and isinstance(old.future.exception(), progress.Cancelled)
