"""The experiment `psd.kernel`."""
