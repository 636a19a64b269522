"""Feeds and news agencies' formats, each read into the plain article form."""
