"""One module for each protocol: its request, and the neutral events in its stream."""
