"""Searching every session, and finding in the open one."""
