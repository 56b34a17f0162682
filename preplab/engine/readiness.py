"""Whether a model would take some features."""

import pandas as pd

from preplab.runtime.words import listing
from preplab.steps.inputs import count_gaps


def obstacles(*parts: pd.DataFrame) -> list[str]:
    """Why most models would refuse these tables, which have the same columns."""
    with_gaps = dict.fromkeys(name for part in parts for name in count_gaps(part))
    words = list(parts[0].head(0).select_dtypes(exclude="number"))
    verb = "is not a number" if len(words) == 1 else "are not numbers"
    return [
        *([] if parts[0].shape[1] else ["no column is a feature (see Data)"]),
        *([f"gaps remain in {listing(with_gaps, 3)} (see Impute)"] if with_gaps else []),
        *([f"{listing(words, 3)} {verb} yet (see Encode)"] if words else []),
    ]
