# The second plan is first written with a cycle, which goes back to the planner as a finding.
steps:
  review--plan: >-
    {"replan": true, "tasks": [{"id": "explore", "requires": ["exploring"], "prompt": "List the source and test files."}]}
  review--explore:
    - { tool: Glob, input: { pattern: "**/*.js" } }
    - "`src/split.js` splits a bill, and `test/split.test.js` tests it."
  review--plan-2:
    - >-
      {"tasks": [
        {"id": "source", "requires": ["analysis"], "prompt": "Review src/split.js.", "needs": ["report"]},
        {"id": "report", "requires": ["synthesis"], "prompt": "Write the review.", "inputs": ["source"]}]}
    - >-
      {"tasks": [
        {"id": "source", "requires": ["analysis"], "prompt": "Review src/split.js."},
        {"id": "tests", "requires": ["analysis"], "prompt": "Review test/split.test.js."},
        {"id": "report", "requires": ["synthesis"], "prompt": "Write the review.", "inputs": ["source", "tests"]}]}
  review--source:
    - { tool: Read, input: { file_path: src/split.js } }
    - Each share is rounded by `Math.round`, so the shares of an uneven bill do not add up to it. Hand out the remainder.
  review--tests:
    - { tool: Read, input: { file_path: test/split.test.js } }
    - The tests are sound.
  review--report: >-
    `src/split.js` rounds each share by itself, so the shares of an uneven bill do not add up to it. Round down, and hand
    out the remainder. The tests are sound.
