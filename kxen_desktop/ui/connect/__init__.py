"""Connecting a model."""
