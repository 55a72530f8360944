"""Studies that set the twin's figures beside those of a paper."""
