"""This package shows the model at work: approvals, its plan, and background commands."""
