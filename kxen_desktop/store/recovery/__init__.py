"""This package inspects, repairs and salvages sessions."""
