"""Synthetic fingers and ballprints, with exact ground truth."""
