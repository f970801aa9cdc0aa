"""Marks on the screen, with pyqtgraph."""
