"""The conversation page: header, Composer, drafts and runs."""
