"""The one door to the disk: a file system interface, and durable writes on top of it."""
