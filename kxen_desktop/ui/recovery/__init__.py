"""Findings on screen: the banner above the Composer, and the Recovery Center."""
