"""This package shows the messages that wait for their turn."""
