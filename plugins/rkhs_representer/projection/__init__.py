"""A function, split into its part in the span of the sections and the rest."""
