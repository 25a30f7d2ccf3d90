"""Bots at work."""
