"""Leaderboards, and how far two rankings agree. docs/leaderboard.md gives the rules."""
