# Every anaphor may take any anaphor's selected candidate (section 4.2).
defaults:
  - selected
  - _self_

shared: true
