"""The experiment `psd.sheet`."""
