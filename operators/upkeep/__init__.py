"""Taking things out of a desk for good: by age, or one article at a time."""
