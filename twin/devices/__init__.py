"""Simulated devices: a camera on its head, a board, and LoRa radios."""
