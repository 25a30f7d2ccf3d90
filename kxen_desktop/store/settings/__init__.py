"""This package holds settings, credentials and the journal that changes both at once."""
