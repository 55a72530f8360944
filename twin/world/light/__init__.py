"""Dusk, night, lamps and infrared. Every figure in this package is an estimate."""
