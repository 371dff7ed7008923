version: 1
upgrade:
  rules: {}
