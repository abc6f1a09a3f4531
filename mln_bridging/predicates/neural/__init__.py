"""Evidence from a frozen masked language model."""
