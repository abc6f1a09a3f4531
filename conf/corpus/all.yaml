subtypes: []
without_subtypes: []
parse: false
pipeline: en_core_web_sm
