window: 5
