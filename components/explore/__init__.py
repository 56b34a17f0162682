"""Explore's views, one module each. `links` opens them from elsewhere."""
