jobs: 1
scheduler: null
