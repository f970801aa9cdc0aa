"""What the topic draws, as marks."""
