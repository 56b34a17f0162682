"""Applying a fitted recipe to other files, of any size, here or on a Dask cluster."""
