"""Who is who, and the corrections of that."""
