"""The `softmargin` command."""
