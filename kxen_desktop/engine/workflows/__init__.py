"""This package runs scripts that fan work out to models and tools."""
