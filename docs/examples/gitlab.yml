# For .gitlab-ci.yml. Set the variable GRAPHLINT_WHEEL to the address of a wheel from scripts/package.
.graphlint:
  before_script:
    - python3 -m venv .graphlint
    - .graphlint/bin/pip install "$GRAPHLINT_WHEEL"

graphlint-record:
  extends: .graphlint
  tags: [gpu]
  script:
    - .graphlint/bin/graphlint run --no-check --timeout 900 -- python3 tests/smoke.py
  artifacts:
    when: always # a program that crashed has the most interesting trace
    paths: [graphlint.trace]

graphlint-check:
  extends: .graphlint
  image: python:3.12-slim
  needs: [graphlint-record]
  when: always
  script:
    - .graphlint/bin/graphlint check --baseline graphlint-baseline.json --junit graphlint.xml --html graphlint.html
  artifacts:
    when: always
    paths: [graphlint.html]
    reports:
      junit: graphlint.xml
