"""Guessing each column's role, and asking where two guesses are plausible."""
