"""The experiment `psd.rank`."""
