"""Everything that reads pixels."""
