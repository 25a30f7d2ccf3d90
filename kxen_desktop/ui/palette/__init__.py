"""This package holds the command palette and the list of shortcuts."""
