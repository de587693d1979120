"""The server as its protocol shows it. These tests need Debian packages only."""
