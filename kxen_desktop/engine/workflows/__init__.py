"""Scripts that fan work out to models and tools."""
