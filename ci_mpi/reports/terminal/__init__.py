"""What a command shows in a terminal: its progress, and its report."""
