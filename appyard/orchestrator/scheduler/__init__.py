"""Many apps: the queue, the result store and the executors. Start at run.py."""
