"""Similarity against chance: known non-mates compete with a candidate at each spot of a mark."""
