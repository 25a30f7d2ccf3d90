"""This package holds what a model may do: read and change files, run commands, fetch pages."""
