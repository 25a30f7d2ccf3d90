"""The main window, and starting and closing it."""
