"""A running service: its parts, its sources and its life."""
