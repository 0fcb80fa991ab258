"""Typed records and the run folder. Imports no other package of Appyard."""
