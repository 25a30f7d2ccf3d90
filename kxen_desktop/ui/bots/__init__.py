"""This package holds the Bots page."""
