"""The memory budget."""

import psutil
import pytest

from preplab.runtime import limits


@pytest.mark.parametrize("limit", ["max", str(3 * 2**28)])
def test_the_budget_is_a_third_of_what_a_container_allows(tmp_path, monkeypatch, limit):
    monkeypatch.delenv("PREPLAB_MEMORY_MB", raising=False)
    monkeypatch.setattr(limits, "CGROUP", tmp_path)
    (tmp_path / "memory.max").write_text(f"{limit}\n")
    expected = psutil.virtual_memory().total / 3 if limit == "max" else 2**28
    assert limits.memory_budget() == pytest.approx(expected)
