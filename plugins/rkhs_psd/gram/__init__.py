"""The experiment `psd.gram`."""
