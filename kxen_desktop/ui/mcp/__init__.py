"""This package holds the MCP tab of Settings."""
