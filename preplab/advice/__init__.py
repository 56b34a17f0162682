"""What a table needs, and whether a step helped. All of it looks at training rows only."""
