"""This package confines the commands that a model starts, with the system's own means."""
