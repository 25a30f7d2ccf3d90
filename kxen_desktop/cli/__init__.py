"""The command line: the same stores without a window."""
