"""Trainers and studies."""
