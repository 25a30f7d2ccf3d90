"""This package shows schedules, which are prompts that are sent at set times."""
