"""Outgoing HTTP, for feeds and webhooks."""
