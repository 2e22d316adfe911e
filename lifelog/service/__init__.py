"""The one object that serves the window and the command, and the ways of reaching it."""
