"""Runs one job on the targets of a labgrid environment, side by side."""
