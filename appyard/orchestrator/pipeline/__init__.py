"""One app: the stages in order, who is at fault, the audit and replay. Start at stages.py."""
