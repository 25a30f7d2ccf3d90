"""This package holds what every store is built from."""
