"""Remembered results."""

import numpy as np

from preplab.runtime.cache import Cache


def test_cache_stays_within_its_budget():
    cache = Cache(10_000_000)
    for place in range(30):
        cache.get(str(place), lambda: np.zeros(200_000))
    assert cache.used <= 10_000_000 and cache.peek("0") is None and cache.peek("29") is not None
