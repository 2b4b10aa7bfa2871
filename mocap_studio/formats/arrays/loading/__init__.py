"""NumPy files and pickles as plain values. Nothing in a file is run, and no size in it is trusted."""
