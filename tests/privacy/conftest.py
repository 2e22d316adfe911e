import pytest


@pytest.fixture
def stored(vault):
    """Every row of every table, as one text."""
    return lambda: str([vault.db.run(f"FROM {table}") for table in vault.db.column("SHOW TABLES")])
