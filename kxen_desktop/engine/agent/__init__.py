"""This package holds the engine of `kxen-agent`, which runs one task with no window."""
