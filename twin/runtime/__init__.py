"""Runs actors on SimPy, against any mix of devices and either clock. It imports no world code."""
