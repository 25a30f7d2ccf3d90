"""Language servers check each file that a model changes."""
