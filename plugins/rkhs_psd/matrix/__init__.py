"""The experiment `psd.matrix`."""
