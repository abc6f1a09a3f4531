window: 0
nearest: 1
