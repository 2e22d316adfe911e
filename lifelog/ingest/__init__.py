"""Clips, turned into evidence and then into episodes and facts."""
