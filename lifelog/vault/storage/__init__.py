"""The encrypted files: database, keys and media."""
