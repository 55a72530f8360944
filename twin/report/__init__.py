"""One HTML file about a run, a sweep or a plan, made from its folder alone."""
