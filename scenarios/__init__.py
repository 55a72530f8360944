"""The built-in scenarios, written as a user would write them."""
