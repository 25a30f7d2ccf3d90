"""This package makes branches, and shows the graph of a family of branches."""
