"""This package holds the small widgets that every screen shares."""
