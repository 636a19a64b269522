"""Input and output other than the store: files, the run loop, WordNet."""
