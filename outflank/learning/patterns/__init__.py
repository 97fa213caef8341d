"""Fitting the champion's evaluation and ProbCut margins."""
