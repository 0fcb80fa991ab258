"""Explorers see the page and choose the next action. They never see source or criteria."""
