"""Words in view: noticing, reading and storing them."""
