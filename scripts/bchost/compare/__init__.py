"""Judges two sets of runs against each other, case by case."""
