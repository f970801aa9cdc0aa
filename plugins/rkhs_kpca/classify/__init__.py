"""The experiment `kpca.classify`."""
