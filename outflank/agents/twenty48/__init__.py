"""Agents for 2048, and their kernels."""
