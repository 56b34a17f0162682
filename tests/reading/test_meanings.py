"""What a cell means: units, per cent, durations, centuries, month names, and their lookalikes."""

import subprocess
import sys
import unicodedata

import numpy as np
import pandas as pd
import pytest
from babel.dates import format_date

from preplab.reading.months import LANGUAGES
from preplab.report.bundle import Bundle
from tests.helpers import ROOT, import_script, lists, run, save

VARIED = [f"{n * 7}.5" for n in range(1, 31)]


def opened(cells, name="v", **options):
    return run(pd.DataFrame({name: cells, "x": 1.5}), columns={name: options})


def values(cells, name="v", **options):
    """As the app reads them, and the script, and the recipe once it states the type."""
    found = opened(cells, name, **options)
    column = found.table.frame[name]
    scripted = import_script(found).load(found.source.path)[name].astype(column.dtype)
    pd.testing.assert_series_equal(scripted, column, rtol=1e-12)
    assert "SPELLINGS" not in Bundle(found).script
    again = opened(cells, name, **options | {"type": found.table.columns[name].type})
    pd.testing.assert_series_equal(again.table.frame[name], column, check_exact=True)
    return lists(found.table.frame)[name]


def checks(cells, name="v", **options):
    return " ".join(note.text for note in opened(cells, name, **options).table.notes if note.doubt)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["23.4 kmpl", "19 kmpl", "NA"], [23.4, 19, None]),
        (["1,248 CC", "998 cc"], [1248, 998]),
        (["-4,5°C", "12°C"], [-4.5, 12]),
        (["10.1k", "4.1M", "532"], [10_100, 4_100_000, 532]),
        (["£1.2m", "£300k", "£0"], [1_200_000, 300_000, 0]),
        (["1.2m", "3.5m"], [1.2, 3.5]),
        (["1.5K views", "2M views", "7 views"], [1500, 2e6, 7]),
        (["2 kg", "500 g", "3 kg", "100 lbs"], [2, 0.5, 3, 45.359237]),
        (["1.5 MW", "2 MW", "500 mW"], [1.5, 2, 5e-7]),
        (["5'11\"", "6'0\""], [71, 72]),
        (["31%", "0.07", "5%"], [31, 7, 5]),
        (["31%", "12", "0.5"], [31, 12, 0.5]),
        (["0.5%", "0.3", "0.8%"], [0.5, 0.3, 0.8]),
        (["2h 50m", "19h", "5m"], [170, 1140, 5]),
        (["1 hr 5 mins", "2 hrs"], [65, 120]),
        (["14h30", "9h05"], [870, 545]),
        (["PT2H50M", "PT30S"], [170, 0.5]),
        (["26:10:30", "-0:30:00", "0:00:01.500000"], [1570.5, -30, 0.025]),
        (["1 days 02:00:00", "0 days 00:01:00"], [1560, 1]),
        (["22:20", "05:50"], [1340, 350]),
        (["12:30 AM", "12:30 PM", "9 pm"], [30, 750, 1260]),
        (["59:30", "1:02:15"], [59.5, 62.25]),
        (["1:30.000", "1:07.500"], [1.5, 1.125]),
    ],
)
def test_measures(cells, numbers):
    assert values(cells) == numbers


@pytest.mark.parametrize(
    "cells",
    [
        [f"{row}{seat}" for row in range(1, 15) for seat in "ABK"],
        [f"{row}{seat}" for row in range(1, 15) for seat in "BK"],
        [f"{row}A" for row in range(1, 30)],
        [f"{n}{'B' if n % 5 == 0 else ''}" for n in range(1, 60)],
        [f"{n}th" for n in range(4, 20)],
        [f"{n}0s" for n in range(185, 203)],
        [f"{n} Main St" for n in range(1, 30)],
        [f"{n} Berlin" for n in range(10115, 10145)],
        [f"{n}{'-1234' if n % 8 == 0 else ''}" for n in range(90200, 90260)],
        [f"{a}:{b}" for a in range(20, 32) for b in range(18, 30)],
        ["3:1", "0:0", "2:2"],
        ["16:9", "16:10", "4:3"],
        ["555-1234", "555-9876"],
        ["1.10.2", "2.11.3", "1.12.1"],
        ["2XL", "3XL"],
        ["32B", "34B", "36C"],
        ["32W 34L", "30W 32L"],
        ["4G", "5G"],
        ["6M", "12M", "18M"],
        ["Pro 2019", "Pro 2021"],
        ["1 year", "2 years", "3 years", "10+ years", "< 1 year"],
        ["1,4", "2", "3,5", "1", "2,6", "4"],
        ["3,1", "2", "1,2,4"],
    ],
    ids=lambda cells: cells[-1],
)
def test_lookalikes_stay_as_written(cells):
    assert lists(opened(cells * 2).table.frame)["v"] == cells * 2


@pytest.mark.parametrize(
    "cells", [["1,5", "2", "2,5", "3,5"], ["1,3", "1,7", "2,0", "2,3"], ["1,2", "1,4", "1,6", "2"]]
)
def test_decimals_are_no_choices(cells):
    assert values(cells * 5) == [float(cell.replace(",", ".")) for cell in cells] * 5


@pytest.mark.parametrize("kind", ["category", "text"])
def test_a_stated_category_or_text_stays_as_written(kind):
    cells = ["2.5 kg", "31%", "22:20", "03 Mär 2023"]
    assert values(cells, type=kind) == cells


@pytest.mark.parametrize(
    ("cells", "options", "numbers"),
    [
        (["220V", "110V"], {"type": "number"}, [220, 110]),
        (["1,4", "2,6", "4"], {"type": "number"}, [1.4, 2.6, 4]),
        (["2h 30m", "45m"], {"unit": "h"}, [2.5, 0.75]),
        (["1.5 kg", "20 g"], {"unit": "g"}, [1500, 20]),
        (["3:45", "4:06"], {"clock": "m:ss"}, [3.75, 4.1]),
        (["31%", "0.5"], {"plain_percent": "per_cent"}, [31, 0.5]),
        (["0.31", "0.5"], {"unit": "%", "plain_percent": "fractions"}, [31, 50]),
        (["2.5 kg", "999 kg", "-1", "500 g"], {"missing": ["999", "-1"]}, [2.5, None, None, 0.5]),
        (["-200", "5", "999.0"], {"missing": ["-200, 999"]}, [None, 5, None]),
        (["-1", "5", "999"], {"missing": ["999,-1"]}, [None, 5, None]),
        (["-99,9", "9", "1,5"], {"missing": ["-99,9"]}, [None, 9, 1.5]),
        (["No, never", "No", "Yes"], {"missing": ["No, never"]}, [None, "No", "Yes"]),
    ],
)
def test_stated_meanings(cells, options, numbers):
    assert values(cells, **options) == numbers


def test_a_gap_marker_that_may_be_two_is_queried():
    assert "semicolons" in checks(["-200", "999", "5"], missing=["-200,999"])


@pytest.mark.parametrize("odd", [["<0.8"] * 9, [f"{n} - {n + 9}" for n in range(20, 32)]])
def test_limits_and_ranges_among_numbers_are_reported_gaps(odd):
    assert values([*VARIED, *odd]) == [*map(float, VARIED), *[None] * len(odd)]
    assert odd[0] in checks([*VARIED, *odd])


def test_a_unit_that_does_not_convert_is_never_mixed_in():
    cells = [f"{number} kmpl" for number in VARIED]
    assert values([*cells, "17.3 km/kg"])[-2:] == [210.5, None]
    assert "`km/kg` cannot be converted" in checks([*cells, "17.3 km/kg"])
    halves = [*cells, *(f"{number} km/kg" for number in VARIED[:20])]
    assert values(halves) == halves and "kept as written" in checks(halves)


def test_a_short_form_far_down_is_seen():
    assert opened([*map(str, range(5000)), "1.2k", "7"]).table.frame["v"].iloc[-2] == 1200


@pytest.mark.parametrize(
    ("name", "years", "options"),
    [
        ("v", range(1945, 2000), {}),
        ("v", range(1955, 2006), {}),
        ("v", range(2019, 2032), {}),
        ("born", range(1926, 2024), {}),
        ("born", range(1928, 1945), {}),
        ("due", range(2030, 2061), {}),
        ("v", range(1850, 1880), {"latest_year": 1899}),
        ("v", range(2060, 2080), {"latest_year": 2099}),
    ],
)
def test_two_digit_years(name, years, options):
    cells = [f"13/01/{year % 100:02}" for year in years]
    assert [date.year for date in values(cells, name, **options)] == list(years)
    assert ("century" in checks(cells, name, **options)) == (not options)


def test_four_digit_years_settle_the_century_of_the_others():
    assert [date.year for date in values(["13/01/1912", "14/01/15"])] == [1912, 1915]


@pytest.mark.parametrize("language", LANGUAGES)
def test_month_names(language):
    dates = list(pd.date_range("2023-01-03", periods=12, freq="31D"))
    cells = [
        format_date(d, form, language) for form in ("d MMMM y", "EEEE, d MMM y") for d in dates
    ]
    assert lists(opened(cells).table.frame)["v"] == dates * 2


@pytest.mark.parametrize(
    "cells",
    [
        ["03 Mär 2023", "01 Okt 2023"],
        ["3 mars 2023", "1er octobre 2023"],
        ["vie, 3 de marzo de 2023", "dom, 1 de octubre de 2023"],
    ],
)
def test_month_names_in_the_script(cells):
    assert values(cells) == [pd.Timestamp("2023-03-03"), pd.Timestamp("2023-10-01")]


def test_english_dates_load_no_other_names():
    path = save("day,town\n31 Jan 2024,Oslo\n1 Feb 2024,Riga\n")
    code = "import sys, pathlib, tests.helpers as h; h.run(pathlib.Path(sys.argv[1])).table"
    code += "; sys.exit('babel' in sys.modules)"
    assert not subprocess.run([sys.executable, "-c", code, path], cwd=ROOT).returncode


@pytest.mark.parametrize(("options", "hours"), [({}, [0, 0]), ({"utc": True}, [23, 22])])
def test_offsets(options, hours):
    cells = ["2024-01-01T00:30:00+01:00", "2024-07-01T00:30:00+02:00"]
    assert [time.hour for time in values(cells, **options)] == hours
    stored = pd.DataFrame({"v": pd.to_datetime(cells, utc=True).tz_convert("Europe/Berlin")})
    found = run(stored.to_parquet(), columns={"v": options})
    for table in (found.table.frame, import_script(found).load(found.source.path)):
        assert table["v"].dt.hour.tolist() == hours


def test_a_decomposed_accent_is_the_same_level():
    apart = unicodedata.normalize("NFD", "Zürich")
    assert values([apart, "Zürich", "Bern"]) == ["Zürich", "Zürich", "Bern"]
    ranks = {"default": {"method": "ordinal", "order": [apart, "Bern"]}}
    ranked = run(pd.DataFrame({"v": [apart, "Bern"], "x": np.ones(2)}), encode=ranks)
    assert ranked.outputs()["train"]["v"].tolist() == [0, 1]
