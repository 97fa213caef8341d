"""Numba kernels. Importing this package, or `cache`, does not load Numba; the other modules do."""
