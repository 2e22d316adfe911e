"""Lifelog's models: the catalogue, their installation, and the worker process that runs them."""
