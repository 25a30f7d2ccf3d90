"""Inspecting, repairing and salvaging sessions."""
