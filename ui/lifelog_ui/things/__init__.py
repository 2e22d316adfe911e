"""What the camera has seen, and where."""
