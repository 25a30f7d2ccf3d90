"""Teammates at work."""
