"""From triangles to a panorama with depth."""
