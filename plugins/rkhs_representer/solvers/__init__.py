"""Ridge and interpolation, which the fit and the projection share."""
