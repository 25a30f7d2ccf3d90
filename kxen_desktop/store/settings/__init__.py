"""Settings and credentials, and the journal that changes both at once."""
