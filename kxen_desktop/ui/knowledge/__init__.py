"""This package holds the Knowledge page, and distils sessions into notes."""
