"""This package keeps what workflows have paid for in `workflow-journals/`."""
