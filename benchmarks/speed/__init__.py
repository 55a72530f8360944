"""Times every feature as users call it, at a usual size and at ten times that. `__main__` says how."""
