"""These modules take backups on time, and bring back what is in them."""
