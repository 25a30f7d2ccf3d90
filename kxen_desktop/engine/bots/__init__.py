"""This package runs the bots."""
