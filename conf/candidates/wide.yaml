# The most recent entities, however far back they are, and the most often mentioned.
window: 0
nearest: 50
salient: 0.15
salient_limit: 20
