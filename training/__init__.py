"""Rebuilds the two networks in actors/models. docs/models.md gives the commands."""
