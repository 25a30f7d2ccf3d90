"""This package records what was spent: attempts, the ledger and the daily trend."""
