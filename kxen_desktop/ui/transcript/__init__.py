"""Messages on screen, at any length of conversation."""
