"""Sends the log of alerts to receivers."""
