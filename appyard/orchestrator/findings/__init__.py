"""Defects that need no judge. A wrong finding costs more than a missed one."""
