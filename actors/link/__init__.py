"""The alert link: from a node's outbox, over LoRa, into the gateway's store."""
