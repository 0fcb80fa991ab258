"""Appyard evaluates model-generated web apps by running them."""
