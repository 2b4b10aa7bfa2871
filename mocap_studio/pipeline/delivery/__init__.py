"""Writing takes to a spec, and proving it from the files."""
