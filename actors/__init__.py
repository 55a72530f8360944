"""What runs on a node and a gateway. Nothing here knows whether it is simulated."""
