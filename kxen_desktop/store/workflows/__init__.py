"""What workflows have paid for: `workflow-journals/`."""
