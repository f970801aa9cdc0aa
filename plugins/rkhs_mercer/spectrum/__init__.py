"""The experiment `mercer.spectrum`."""
