"""What the commands do, as functions. `mln_bridging` exports the public ones."""
