# gatework run examples/fix-bug/workflow.yaml --script examples/fix-bug/script.yaml
name: fix-bug
inputs:
  repo: { type: path, default: ./repo }
  test: { default: node --test }
budget: 3

workspace:
  from: "{{ inputs.repo }}"
  protect: [test, package.json]

agents:
  engineer:
    prompt: |
      You fix bugs in other people's code. Find the cause before you edit, and change as little as will fix all of its
      kind. The tests state the intended behaviour, so never bend the code to one test's values.
    tools: [Bash, Read, Grep, Glob, Edit, Write]

steps:
  fix:
    agent: engineer
    prompt: The command `{{ inputs.test }}` fails. Make it pass, then say what was wrong in two or three sentences.
    env: { TEST: "{{ inputs.test }}" }
    gates:
      checks: ['sh -c "$TEST"']
