"""A day at a time, and the search through all of them."""
