"""This package draws a diff or a file, however long, by laying out only what is in sight."""
