"""Kxen Desktop lets the user work with AI models on local projects."""

__version__ = "0.1.0"
