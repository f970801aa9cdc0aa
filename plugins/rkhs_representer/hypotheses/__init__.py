"""What can be proved of a typed loss or penalty. A rule that does not apply proves nothing."""
