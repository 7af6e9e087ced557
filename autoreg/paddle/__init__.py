"""What a checkout declares."""
