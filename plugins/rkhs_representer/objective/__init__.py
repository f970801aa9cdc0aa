"""A typed loss and penalty, for the linear kernel on the plane."""
