"""Results as named, typed columns, and every sentence about them."""
