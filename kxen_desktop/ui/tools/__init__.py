"""The model at work: approvals, its plan, and commands in the background."""
