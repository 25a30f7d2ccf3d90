"""The conversation page and its runs."""
