window: 2
