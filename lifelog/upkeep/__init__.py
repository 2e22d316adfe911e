"""Work on what is already remembered."""
