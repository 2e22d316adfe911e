"""The first page: what is due and coming, and what has just been heard."""
