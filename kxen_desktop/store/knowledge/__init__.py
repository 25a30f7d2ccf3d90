"""This package keeps the Markdown that the model carries between sessions.

That means rules, notes, skills and commands.
"""
