"""What an install holds."""
