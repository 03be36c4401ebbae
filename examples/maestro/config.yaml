flows:
  - flows/*
excludeTags:
  - draft
executionOrder:
  flowsOrder:
    - Sign in
