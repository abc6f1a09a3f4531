# Beecher (2007): proximity counts, then three patterns, over the ten preceding noun phrases.
kind: beecher
