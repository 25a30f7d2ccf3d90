"""This package holds the Settings page, with one module for each tab.

A change is saved as it is made.
"""
