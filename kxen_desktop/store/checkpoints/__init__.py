"""This package keeps earlier states of a workspace's files, and rewinds to them.

It also makes worktrees, and does all of this by git.
"""
