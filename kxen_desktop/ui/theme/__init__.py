"""This package holds the colours, spacing, type and icons."""
