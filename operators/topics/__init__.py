"""Lasting topics: how they are proposed, matched, merged and split."""
