"""Many cells: what is reused, and where the rest is built."""
