"""Sessions to the system trash and back, with every store's share of them."""
