"""This package chooses, connects and pays for models."""
