"""What the Python tests share. They import it as `support`, with tests/ on the path."""
