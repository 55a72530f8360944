"""The appearance network of Parate et al., Table I."""
