"""The library in the window. This file imports no Qt, since the indexing process imports it."""
