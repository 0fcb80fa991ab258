"""Equal pages are one state, and actions are the edges between states."""
