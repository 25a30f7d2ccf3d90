"""This package stores prompts that are sent at set times."""
