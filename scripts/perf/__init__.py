"""`make perf`: four ratios, each with both of its sides measured in one run."""
