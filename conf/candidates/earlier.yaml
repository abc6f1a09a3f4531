# Every entity that is mentioned before the anaphor.
window: null
