"""From a grey picture to ridges, minutiae and a template."""
