"""Runs a recipe on a table, and records what became of every row and column."""
