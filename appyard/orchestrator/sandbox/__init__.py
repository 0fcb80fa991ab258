"""One app, from its source to a live pair of containers."""
