"""From a task and a model to an app."""
