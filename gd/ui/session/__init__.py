"""What a visitor has set and uploaded."""
