"""Files that ship with RKHS Studio: the icon, sample data and the introductory notes."""
