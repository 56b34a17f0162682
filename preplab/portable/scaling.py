"""Changes of shape that scikit-learn lacks."""

from typing import Any

import numpy as np
from scipy.special import ndtri


def signed_log(values: Any) -> Any:
    """log(1 + x), mirrored for negative numbers."""
    return np.sign(values) * np.log1p(np.abs(values))


def to_bell(ranks: Any) -> Any:
    """Ranks as normal scores. QuantileTransformer's own would merge values within 1e-7."""
    return ndtri(np.clip(ranks, 1e-7, 1 - 1e-7))


def positive_log(values: Any, least: float) -> Any:
    """The plain logarithm. A new value of 0 or below counts as `least`."""
    return np.log(values.mask(values <= 0, least))
