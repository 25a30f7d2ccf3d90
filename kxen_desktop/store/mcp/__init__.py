"""MCP servers, what their tools may do, and their secrets."""
