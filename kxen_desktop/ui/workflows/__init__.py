"""This package shows a workflow's progress, at the foot of the transcript."""
