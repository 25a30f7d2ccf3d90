"""This package has one module for each protocol.

Each builds its request, and reads the neutral events from its stream.
"""
