"""This package puts messages on screen, at any length of conversation."""
