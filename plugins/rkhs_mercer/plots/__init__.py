"""What each experiment draws, as marks."""
