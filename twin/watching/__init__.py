"""The node's actors on real footage, a live camera or a table of trajectories."""
