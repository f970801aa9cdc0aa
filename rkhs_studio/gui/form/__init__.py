"""The Parameters panel, made from an experiment's declaration."""
