"""This package imports the history of Claude Code and Codex."""
