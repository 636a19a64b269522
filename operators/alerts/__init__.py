"""What readers are told, and how loudly."""
