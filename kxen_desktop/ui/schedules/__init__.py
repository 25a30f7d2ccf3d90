"""Prompts that are sent at set times."""
