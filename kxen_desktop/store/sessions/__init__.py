"""This package stores conversations: metas, message logs, drafts and replies in progress."""
