"""This package shows what has changed in the workspace, and takes it back."""
