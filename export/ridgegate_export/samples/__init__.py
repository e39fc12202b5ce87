"""Users' pictures, and the sheets that describe them."""
