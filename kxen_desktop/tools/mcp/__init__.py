"""This package offers the tools of MCP servers.

The SDK is async and slow to import, so `link.py` hides it.
"""
