"""From plain text to a `Document`, with spaCy."""
