"""This package does what cmd.exe cannot: run several lines, and start in a network folder."""
