"""This package shows goals, which are what a session works toward within a budget."""
