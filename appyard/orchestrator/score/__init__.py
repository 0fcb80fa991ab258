"""Judging an app from its stored evidence. Nothing here needs an engine."""
