"""This package holds the command `kxen-agent`, which runs one task with no window."""
