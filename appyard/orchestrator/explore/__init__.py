"""Explorers see the page and choose the next action. None of them sees the criteria."""
