"""The one capture loop, and the modes that run on it."""
