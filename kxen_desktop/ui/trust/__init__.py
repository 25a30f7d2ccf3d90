"""Asking whether a workspace may bring settings of its own."""
