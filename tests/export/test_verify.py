"""Running the script against the download."""

import pytest

from preplab.export.script import script
from preplab.export.verify import difference, verify
from tests.helpers import (
    STARTERS,
    normal,
    run,
    save,
)


def test_verify_notices_a_script_that_differs(monkeypatch):
    found = run(normal(20, 2), scale=STARTERS["scale"])
    wrong = script(found).replace("StandardScaler()", "StandardScaler(with_std=False)")
    monkeypatch.setattr("preplab.export.verify.script", lambda _: wrong)
    check = verify(found)
    assert not check.matches and "`x0` and `x1`" in check.message


@pytest.mark.parametrize(
    ("other", "differs"),
    [
        ("a,b\n1.0000001,x\n", False),
        ("a,b\n1.1,x\n", True),
        ("a,b\n1,y\n", True),
        ("a,b\n,x\n", True),
        ("a,c\n1,x\n", True),
        ("a,b\n", True),
    ],
)
def test_difference(other, differs):
    assert bool(difference(save("a,b\n1,x\n"), save(other))) == differs
