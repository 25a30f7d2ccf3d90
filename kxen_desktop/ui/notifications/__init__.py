"""This package tells what happened while the user was elsewhere."""
