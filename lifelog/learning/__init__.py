"""Policies that are learned from the owner's feedback, each change tested and reversible."""
