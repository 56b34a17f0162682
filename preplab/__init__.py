"""PrepLab: turn a messy table into model-ready data, and keep the scikit-learn code."""
