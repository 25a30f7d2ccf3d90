"""This package builds reports on usage and on the state of the app."""
