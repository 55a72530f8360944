"""The scenario schema, and the ways to load one."""
