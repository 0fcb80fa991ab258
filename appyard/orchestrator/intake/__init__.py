"""Finding apps, and reading the files that users write."""
