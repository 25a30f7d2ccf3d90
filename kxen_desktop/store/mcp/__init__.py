"""This package stores MCP servers, what their tools may do, and their secrets."""
