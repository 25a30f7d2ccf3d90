"""Edits are the changes that a user makes by hand, each named after what the user is doing.

A view reads the stores itself, but writes only through an operation of the engine. Every one
blocks, so a view calls it on a worker.
"""
