"""What moves in the picture and is no person."""
