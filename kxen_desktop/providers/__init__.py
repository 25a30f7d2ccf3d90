"""This package turns the models' wire formats into one stream of neutral events."""
