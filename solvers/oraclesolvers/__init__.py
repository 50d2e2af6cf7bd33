"""Circuits, SAT, QBF, counting and prefix search. Nothing here knows about learning."""
