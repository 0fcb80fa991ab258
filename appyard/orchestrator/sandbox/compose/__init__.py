"""A compose app: a container for each of its services, on a network of their own.

The browser and our own services sit in one more container, the desk, which stands for the
machine that would have run `docker compose up`: published ports are on its `localhost`.
"""

from .stack import open_composed

__all__ = ["open_composed"]
