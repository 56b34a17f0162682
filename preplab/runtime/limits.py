"""Limits and locations. Each can be changed with an environment variable."""

import os
from contextlib import suppress
from pathlib import Path

import platformdirs
import psutil

from preplab.runtime.errors import PrepError
from preplab.runtime.words import quote

MEGABYTE = 2**20
CGROUP = Path("/sys/fs/cgroup")


def _setting(name: str, default: float) -> float:
    text = os.environ.get(name)
    try:
        return float(text) if text else default
    except ValueError:
        raise PrepError(f"{name} must be a number, but it is {quote(text)}.") from None


def max_columns() -> int:
    return int(_setting("PREPLAB_MAX_COLUMNS", 5000))


def max_unpacked_bytes() -> int:
    return int(_setting("PREPLAB_MAX_UNPACKED_MB", 2048) * MEGABYTE)


def _memory() -> int:
    """The machine's, or less in a container."""
    amounts = [psutil.virtual_memory().total]
    for name in ("memory.max", "memory/memory.limit_in_bytes"):  # Versions 2 and 1 of cgroups.
        with suppress(OSError, ValueError):  # No container, or `max`.
            amounts.append(int((CGROUP / name).read_text(encoding="ascii")))
    return min(amounts)


def memory_budget() -> int:
    """Bytes for remembered results. No single step may produce more."""
    third_of_memory = _memory() / 3 / MEGABYTE
    return int(_setting("PREPLAB_MEMORY_MB", third_of_memory) * MEGABYTE)


def max_jobs() -> int:
    """Pieces of work that the app runs at once, for all users together."""
    return max(1, int(_setting("PREPLAB_MAX_JOBS", max(8, 2 * (os.cpu_count() or 1)))))


def expiry_days() -> float:
    """Days after which an untouched project is deleted. Zero means never."""
    return _setting("PREPLAB_EXPIRE_DAYS", 0)


def home() -> Path:
    return Path(os.environ.get("PREPLAB_HOME") or platformdirs.user_data_dir("preplab", False))
