"""This package is the storage core.

Each store has one module or package, with its records and its protocol.
"""
