"""The person detector: its data, its teacher, its training and its export."""
