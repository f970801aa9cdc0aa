"""The experiment `kpca.denoise`."""
