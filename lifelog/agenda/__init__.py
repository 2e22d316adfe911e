"""What is to be done and what is coming: promises, plans and calendar events."""
