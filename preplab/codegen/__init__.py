"""Writing Python: values and estimators as source, with the imports and helpers they need."""
