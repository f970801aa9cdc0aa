"""Five ways to approximate a function, with the same number of terms."""
