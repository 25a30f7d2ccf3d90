"""Backups are tar files outside the root, each holding what changed since the one before."""
