"""This package handles what belongs to a workspace: its files, trust and MCP servers."""
