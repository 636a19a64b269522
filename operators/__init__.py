"""The algorithms: no sockets, no wall clock, no threads."""
