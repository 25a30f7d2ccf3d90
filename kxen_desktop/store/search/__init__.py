"""This package searches every session, through an index in `cache/`."""
