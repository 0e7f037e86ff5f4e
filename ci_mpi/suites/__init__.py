"""A test suite's output, read into results."""
