"""Quick ask: a small window over whatever is open, and its global shortcut."""
