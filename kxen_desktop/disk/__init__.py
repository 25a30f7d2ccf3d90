"""This package is the only way to the disk.

It holds a file system interface, and durable writes on top of it.
"""
