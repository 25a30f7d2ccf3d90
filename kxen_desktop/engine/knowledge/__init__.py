"""Giving knowledge to the model, and getting more of it from sessions."""
