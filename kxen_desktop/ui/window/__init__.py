"""This package holds the main window, and starts and closes it."""
