"""Reuse of compiled objects between builds, where nothing that can affect them has changed."""
