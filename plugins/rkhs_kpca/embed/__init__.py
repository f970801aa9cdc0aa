"""The experiment `kpca.embed`."""
