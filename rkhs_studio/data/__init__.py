"""Users' tables in, as people really save them, and the sample data."""
