"""Model wire formats in, one stream of neutral events out."""
