"""This package shows `kxen-agent`, which runs one task with no window."""
