"""This package holds the Team panel."""
