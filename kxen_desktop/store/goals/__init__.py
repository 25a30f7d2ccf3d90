"""This package stores goals. A goal is what a session works toward, within a budget."""
