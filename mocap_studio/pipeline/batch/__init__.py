"""A recipe run over many files, on Dask."""
