"""Finishing a form as one goal. docs/forms.md describes how."""
