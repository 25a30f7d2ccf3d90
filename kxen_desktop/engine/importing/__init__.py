"""Bringing in the history of Claude Code and Codex."""
