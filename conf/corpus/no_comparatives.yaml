# GUMBridge counts comparative anaphora as bridging, and ISNotes does not.
defaults:
  - all
  - _self_

without_subtypes: [comparison]
