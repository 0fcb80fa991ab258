"""Performing workflow tests on a live app."""
