"""Error rates on a labelled folder, and the page that shows them."""
