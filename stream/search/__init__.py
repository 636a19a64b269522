"""Search: an index that follows the store, and the way from a query to its articles."""
