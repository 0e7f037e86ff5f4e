"""The static site of the nightly history."""
