"""The experiment `mercer.norm`."""
