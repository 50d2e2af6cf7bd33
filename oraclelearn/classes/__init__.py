"""Concept classes, one family a file."""
