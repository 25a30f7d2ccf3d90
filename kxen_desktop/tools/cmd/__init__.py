"""What cmd.exe cannot do by itself: run several lines, and start in a network folder."""
