"""The fitted Pipeline, in a process that has no PrepLab."""

import subprocess
import sys

import pandas as pd
import pytest

from preplab.export.fitted import fitted_pipeline, pickled_with_code
from tests.helpers import FILL, ONE_HOT, STARTERS, import_script, run, save, shop


@pytest.mark.parametrize(
    "codes", [["20", "30", "60"], ["20", "", "60"], ["01001", "90210", ""], ["TRUE", "FALSE", ""]]
)
def test_codes_match_whether_they_arrive_as_numbers_or_text(codes):
    text = "zone,x\n" + "".join(f"{code},1.5\n" for code in codes * 2)
    found = run(text, columns={"zone": {"type": "category"}}, impute=FILL, encode=ONE_HOT)
    exported, bare = import_script(found), pd.read_csv(found.source.path)
    refitted = exported.build_preprocessor().fit(exported.load(found.source.path))
    for pipeline in (fitted_pipeline(found), refitted):
        pd.testing.assert_frame_equal(pipeline.transform(bare), found.outputs()["train"])


def test_it_can_be_refitted_with_a_model_and_saved_again_by_joblib():
    steps = STARTERS | {"impute": FILL | {"indicators": True}, "select": {"variance": {}}}
    table = shop().drop(columns="sold").assign(code=lambda t: t.index % 3)
    found = run(table, columns={"code": {"type": "category"}}, target={"column": "price"}, **steps)
    folder = save(pickled_with_code(fitted_pipeline(found)), "fitted.joblib").parent
    start = "import sys; sys.modules['preplab'] = None; import joblib, pandas as pd\n"
    start += f"rows = pd.read_csv({str(found.source.path)!r})\n"
    saving = (
        "from sklearn.linear_model import Ridge; from sklearn.pipeline import make_pipeline\n"
        "model = make_pipeline(joblib.load('fitted.joblib'), Ridge())\n"
        "model.fit(rows[:200], rows.price[:200])\n"
        "joblib.dump(model, 'model.joblib')"
    )
    subprocess.run([sys.executable, "-c", start + saving], cwd=folder, check=True)
    scoring = "print(joblib.load('model.joblib').score(rows[200:], rows.price[200:]))"
    assert float(subprocess.check_output([sys.executable, "-c", start + scoring], cwd=folder)) > 0.6
