"""What an arriving article is: new, a repeat, a version, a reprint, routine or a round-up."""
