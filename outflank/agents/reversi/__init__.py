"""The agents that play only Reversi, each with its compiled kernels beside it."""
