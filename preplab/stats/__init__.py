"""Summaries of whole columns, and how new rows differ from them."""
