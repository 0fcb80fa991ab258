"""The HTML report: static files, made from the run folder alone."""
