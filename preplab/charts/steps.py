"""Each step's view. All have `outcome`, `main_chart` and `learned`, which take a run."""

from types import ModuleType

from preplab.charts import encode, impute, outliers, pca, scale, select

VIEWS: dict[str, ModuleType] = {
    "outliers": outliers,
    "impute": impute,
    "encode": encode,
    "select": select,
    "scale": scale,
    "pca": pca,
}
