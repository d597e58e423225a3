"""What every layer needs and no game owns."""
