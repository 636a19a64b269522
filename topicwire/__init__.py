"""Groups news into stories and lasting topics."""
