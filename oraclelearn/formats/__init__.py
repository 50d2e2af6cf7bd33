"""Readers and writers of Boolean functions."""
