"""This package moves sessions to the system trash and back, with every store's share."""
