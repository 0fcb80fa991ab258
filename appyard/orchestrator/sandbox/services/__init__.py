"""Backing services: choosing them, telling the app where they are, and running them."""
