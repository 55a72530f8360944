"""Real devices behind the same ports as the simulated ones."""
