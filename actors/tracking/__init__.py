"""From boxes in single frames to people with an identity and a place."""
