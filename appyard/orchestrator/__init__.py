"""Everything that happens on the host, from finding apps to writing the run folder."""
