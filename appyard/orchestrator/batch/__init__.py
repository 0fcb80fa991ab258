"""The per-app pipeline, and running many of them."""
