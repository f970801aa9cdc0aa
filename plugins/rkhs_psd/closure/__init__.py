"""The experiment `psd.closure`."""
