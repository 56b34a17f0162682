"""The standard job as a plain pandas and scikit-learn script: `plain.py DATA OUT`."""

import sys

import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import IsolationForest
from sklearn.feature_selection import VarianceThreshold
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def prepare(table: pd.DataFrame) -> pd.DataFrame:
    numbers = list(table.select_dtypes("number"))
    categories = [name for name in table if name not in numbers]
    forest = IsolationForest(contamination=0.01, random_state=42)
    detector = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), forest)
    table = table[detector.fit_predict(table[numbers]) == 1]
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numbers),
        (make_pipeline(SimpleImputer(strategy="most_frequent"), one_hot), categories),
    )
    scores = make_pipeline(columns, VarianceThreshold(), PCA(0.95)).fit_transform(table)
    return pd.DataFrame(scores, columns=[f"PC{n + 1}" for n in range(scores.shape[1])])


if __name__ == "__main__":
    prepare(pd.read_csv(sys.argv[1])).to_csv(sys.argv[2], index=False)
