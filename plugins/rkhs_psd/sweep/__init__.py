"""The experiment `psd.sweep`."""
