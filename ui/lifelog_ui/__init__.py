"""Lifelog's tray icon and window."""
