"""The tray of running work."""

import gc
import threading
import weakref

from preplab.projects.store import ProjectStore
from preplab.runtime import jobs
from tests.pages.driving import labelled, new_project, new_tab
from tests.pages.test_every_page import SECRET


def test_a_job_that_was_shown_is_let_go_with_its_result():
    project, release = new_project("x\n1\n2\n"), threading.Event()
    slot = jobs.Slot(ProjectStore.of(SECRET).folder.name, project.id, "scores")
    job = jobs.start(slot, "key", lambda: release.wait(60), "evaluate", project.revision)
    job.asked_at -= 60
    app = new_tab(project.id)
    assert labelled(app.button, "Cancel")
    release.set()
    job.future.result()
    job = weakref.ref(job)
    app.run().run()
    gc.collect()
    assert job() is None
