"""Acting, observing and collecting coverage. The only code that imports playwright."""
