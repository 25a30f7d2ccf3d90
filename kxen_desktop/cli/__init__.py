"""This package holds the command line, which uses the same stores without a window."""
