"""This package runs JavaScript in a child process that can reach nothing but its parent."""
