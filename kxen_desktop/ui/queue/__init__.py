"""Messages that wait for their turn."""
