"""Set-up and benchmarks, which are no part of the package."""
