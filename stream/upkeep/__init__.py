"""Backup, restore, checking, and clearing the disk of what was erased."""
