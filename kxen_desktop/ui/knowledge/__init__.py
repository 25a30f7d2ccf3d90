"""The Knowledge page, and distilling sessions into notes."""
