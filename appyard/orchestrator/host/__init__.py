"""What Appyard keeps on this machine and shares with other runs: caches, scratch folders, room."""
