"""Comparing templates: shortlist, pairing, warp, overlay and score."""
