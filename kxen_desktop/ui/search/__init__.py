"""This package searches every session, and finds text in the open one."""
