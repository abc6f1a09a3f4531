"""From a program and evidence to literals, gates and the counts that weights multiply."""
