"""This package pursues goals. A goal is what a session works toward, within a budget."""
