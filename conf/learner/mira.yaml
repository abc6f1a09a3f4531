name: mira
