"""Retention of results and of the cache."""
