"""What a unit keeps in its data folder: the gallery, its captures and the score log."""
