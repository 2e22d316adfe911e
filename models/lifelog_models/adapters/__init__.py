"""One adapter for each role. They are imported in the worker process alone."""
