"""Where things were seen."""
