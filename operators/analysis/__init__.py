"""The stateless stage: from the text of one article to its terms, names, fingerprint and embedding."""
