"""Who is to hear of what, and when."""
