"""This package holds the conversation page and its runs."""
