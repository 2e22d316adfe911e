"""Camera, microphone and files, turned into clips."""
