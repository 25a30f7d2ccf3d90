"""Searching every session, through an index in `cache/`."""
