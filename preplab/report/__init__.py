"""The HTML report, and the bundle of every exported file."""
