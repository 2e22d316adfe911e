"""Finding records, and answering from them."""
