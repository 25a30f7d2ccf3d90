"""These screens show the backups, and bring back what is in them."""
