"""Markdown that the model carries between sessions: rules, notes, skills and commands."""
