"""The experiment `mercer.series`."""
