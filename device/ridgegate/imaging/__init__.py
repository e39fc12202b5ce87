"""Reading pictures, and finding their resolution."""
