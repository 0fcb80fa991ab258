"""A live sandbox whose steps are recorded, for whoever drives it."""
