"""This package connects a model."""
