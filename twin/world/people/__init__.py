"""People: where they go, how they look and move, and how they are drawn."""
