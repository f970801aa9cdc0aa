"""The best approximation of a function from the span of a kernel's sections."""
