"""This package stores which other agents the app hosts, and their place in each session."""
