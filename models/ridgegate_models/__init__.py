"""The trained networks, and the manifest that describes them."""
