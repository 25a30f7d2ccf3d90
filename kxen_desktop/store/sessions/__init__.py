"""Conversations: metas, message logs, drafts and replies in progress."""
