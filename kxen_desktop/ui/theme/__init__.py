"""Colours, spacing, type and icons."""
