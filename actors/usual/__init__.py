"""What is usual in a fixed view, and how strange each frame is."""
