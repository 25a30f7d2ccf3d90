"""The MCP tab of Settings."""
