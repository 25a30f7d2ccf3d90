"""Branching, and the graph of a family of branches."""
