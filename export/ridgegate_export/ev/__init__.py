"""Evidential value models from an agency's own decisions."""
