"""The site as coloured, textured triangles."""
