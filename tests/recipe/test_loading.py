"""A recipe keeps all that fits a file, and says why the rest is left out."""

import pandas as pd
import pytest

from preplab.reading.options import ReadOptions
from preplab.reading.source import Source
from preplab.recipe.loading import load_recipe
from preplab.recipe.schema import Recipe
from preplab.runtime.errors import PrepError
from tests.helpers import fresh_path, save

NAMED = {"town": {"role": "keep"}, "pay": {"type": "number"}}
PLAIN = "town,pay\nKöln,1\nUlm,2\nHof,3\n"


def load(data, chosen=None, **recipe):
    return load_recipe(Recipe.of(**recipe), Source(save(data)), ReadOptions(**chosen or {}))


def workbook(**sheets):
    with pd.ExcelWriter(path := fresh_path("book.xlsx")) as book:
        for name, columns in sheets.items():
            pd.DataFrame({c: range(12) for c in columns}).to_excel(
                book, sheet_name=name, index=False
            )
    return path


@pytest.mark.parametrize(
    ("option", "reason"),
    [
        ({"sheet": "2024"}, "has no sheets"),
        ({"encoding": "cp1250"}, "is UTF-8"),
        ({"encoding": "utf-16"}, "not `utf-16` text"),
        ({"separator": ";"}, "one column"),
        ({"header_row": 2}, "`pay` and `town` would not be found"),
        ({"footer_rows": 3}, "no rows"),
    ],
)
def test_only_the_reading_option_that_does_not_fit_is_left_out(option, reason):
    conventions = {"decimal": ",", "date_order": "month_first", "skip_long_rows": True}
    loaded = load(PLAIN, read=conventions | option, columns=NAMED)
    assert loaded.recipe == Recipe.of(read=conventions, columns=NAMED)
    (said,) = loaded.left_out
    assert next(iter(option)) in said and reason in said


def test_several_options_can_be_wrong_at_once():
    read = {"encoding": "utf-16", "separator": "|", "header_row": 3}
    loaded = load(PLAIN, read=read, columns=NAMED)
    assert loaded.recipe == Recipe.of(columns=NAMED) and len(loaded.left_out) == 3


@pytest.mark.parametrize("data", [PLAIN.encode("cp1250"), PLAIN.replace("ö", "oe")])
def test_an_older_encoding_stays_where_the_file_allows_it(data):
    assert load(data, read={"encoding": "cp1250"}, columns=NAMED).recipe.read.encoding == "cp1250"


def test_the_sheet_stays_if_it_has_the_columns():
    book = workbook(old=["town", "pay"], new=["town", "pay"], notes=["a", "b"])
    sheets = [load(book, read={"sheet": name}, columns=NAMED) for name in ("new", "notes", "gone")]
    assert [loaded.recipe.read.sheet for loaded in sheets] == ["new", None, None]
    assert "no sheet `gone`" in sheets[2].left_out[0]


def test_options_set_for_this_file_fill_in_for_the_recipe():
    book = workbook(notes=["a", "b"], new=["town", "pay"])
    chosen = {"sheet": "new", "decimal": ",", "date_order": "day_first"}
    loaded = load(book, chosen, read={"sheet": "gone", "decimal": "."}, columns=NAMED)
    assert loaded.recipe.read == ReadOptions(**chosen | {"decimal": "."})
    assert ["stays" in line for line in loaded.to_check] == [True, False, True]


def test_rows_that_go_as_a_footer_are_quoted():
    loaded = load(PLAIN, read={"footer_rows": 1})
    assert loaded.recipe.read.footer_rows == 1 and "`Hof 3`" in loaded.to_check[0]


def test_a_type_that_no_longer_fits_goes_with_what_depends_on_it():
    table = pd.DataFrame({"pay": ["low", "high"] * 4, "day": ["Mon", "Tue"] * 4, "x": range(8)})
    columns = {"pay": {"type": "number", "missing": ["?"]}, "day": {"type": "date"}}
    loaded = load(table, columns=columns, outliers={"columns": ["pay", "x"]})
    assert loaded.recipe.to_dict()["columns"] == {"pay": {"missing": ["?"]}, "day": {}}
    assert loaded.recipe.outliers.columns == ["x"]
    said = " ".join(loaded.left_out)
    assert "`number` for `pay`, which here holds `low`" in said and "`date` for `day`" in said
    assert "of type category" in said and "no such column" not in said


def test_rows_put_back_stay_with_their_own_file():
    source = Source(save(PLAIN))
    recipe = Recipe.of(outliers={"put_back": {"digest": source.digest, "rows": [1, 2]}})
    assert load_recipe(recipe, source).recipe == recipe
    other = load_recipe(recipe, Source(save(PLAIN + "Aue,4\n")))
    assert other.recipe.outliers.put_back is None and "2 rows put back" in other.left_out[0]


def test_a_file_that_cannot_be_read_at_all_is_refused():
    with pytest.raises(PrepError, match="line 5 has 3 values"):
        load(PLAIN + "Aue,4,5\n", read={"sheet": "2024"}, columns=NAMED)
