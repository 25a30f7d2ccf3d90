"""A workflow's progress, at the foot of the transcript."""
