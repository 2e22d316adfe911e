"""Lifelog: a private, local memory of what a webcam sees and a microphone hears."""

__all__ = ["__version__"]

__version__ = "0.1.0"
