"""Importing the history of Claude Code and Codex."""
