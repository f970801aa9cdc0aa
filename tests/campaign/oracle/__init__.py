"""What formulas and domains mean, and whether a result is true. Nothing here imports the studio."""
