"""This package holds the one turn loop and the parts that a turn is made of."""
