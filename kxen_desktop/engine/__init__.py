"""This package holds the turn loop and what it needs: models, context and metering.

It is plain blocking code.
"""
