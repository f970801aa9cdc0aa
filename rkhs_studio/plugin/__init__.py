"""What a topic is made of: hooks, experiments, results and marks."""
