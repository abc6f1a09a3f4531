jobs: null # One a core.
scheduler: null
