"""The recipe: its schema, its edits, and matching it to a table."""
