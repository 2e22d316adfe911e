"""The commands that look after Lifelog itself: its vault, copies, models and settings."""
