"""This package holds the stores of `kxen-agent`, which runs one task with no window."""
