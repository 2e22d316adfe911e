"""Widgets and their look. Nothing here knows the service."""
