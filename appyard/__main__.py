"""`python -m appyard`."""

from .orchestrator.cli import main

main(prog_name="appyard")
