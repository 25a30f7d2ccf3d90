"""What was spent: attempts, the ledger and the daily trend."""
