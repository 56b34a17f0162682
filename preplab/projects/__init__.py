"""A user's saved work, and the sample tables."""
