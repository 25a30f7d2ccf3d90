"""This package holds the session list."""
