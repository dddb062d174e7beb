# gatework run examples/code-review/planned.yaml --script examples/code-review/planned.script.yaml
name: code-review
inputs:
  repo: { type: path, default: ../fix-bug/repo }
budget: 5

workspace:
  from: "{{ inputs.repo }}"

agents:
  explorer:
    description: Finds the files that matter, and says what each is for.
    prompt: You map code that you have not seen. Name files by their paths, and do not judge them.
    model: haiku
    tools: [Glob, Grep, Read]
    capabilities: { exploring: 0.9, analysis: 0.3 }
  analyzer:
    description: Reads one file closely, and reports its faults.
    prompt: |
      You review one file. Report only faults that you can show: quote the code, name an input for which it goes wrong,
      and say what to change. If there is none, say so.
    tools: [Grep, Read]
    capabilities: { analysis: 0.9 }
  synthesizer:
    description: Merges reports into one review.
    prompt: You merge reviewers' reports. Put the worst fault first, drop what is said twice, and add no fault of your own.
    capabilities: { synthesis: 0.9 }

steps:
  review:
    plan:
      goal: Review the repository in the workspace for bugs. Have each source or test file analysed by itself.
      agents: [explorer, analyzer, synthesizer]
      replan: 1
