"""One thread's filters are no other's."""

import subprocess
import sys

from tests.helpers import ROOT

WARNS_WHILE_ANOTHER_THREAD_HAS_NO_FILTERS = """
import threading, warnings
from preplab.runtime import warning_filters

with warnings.catch_warnings():  # As when another program runs ours.
    warning_filters.keep_apart()
warning_filters.keep_apart()
warnings.filterwarnings("ignore", "expected")
is_empty, is_done = threading.Event(), threading.Event()

def as_scikit_learn_does():
    with warnings.catch_warnings():
        warnings.resetwarnings()
        is_empty.set()
        is_done.wait()

threading.Thread(target=as_scikit_learn_does).start()
is_empty.wait()
warnings.warn("expected")
with warnings.catch_warnings(action="ignore"):
    warnings.warn("expected here")
warnings.warn("a surprise")
is_done.set()
"""


def test_only_unfiltered_warnings_show():
    command = [sys.executable, "-c", WARNS_WHILE_ANOTHER_THREAD_HAS_NO_FILTERS]
    shown = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stderr
    assert "a surprise" in shown and "expected" not in shown
