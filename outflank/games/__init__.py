"""The interface that every game implements, and the games that come with Outflank. Nothing here loads Numba."""
