"""Calling language models, always from the host."""
