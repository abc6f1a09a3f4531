"""Weight learning from whole or partial gold states."""
