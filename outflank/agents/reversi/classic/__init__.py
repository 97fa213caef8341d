"""The textbook searches, one to a file. Each is a Numba kernel and a small agent that calls it."""
