"""What all compiled code shares. Importing this package, or `cache`, does not load Numba."""
