"""The Team panel."""
