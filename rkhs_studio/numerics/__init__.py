"""The numerical methods that topics share."""
