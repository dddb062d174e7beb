# gatework run examples/code-review/coordinated.yaml --script examples/code-review/coordinated.script.yaml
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
  analyzer:
    description: Reads one file closely, and reports its faults.
    prompt: |
      You review one file. Report only faults that you can show: quote the code, name an input for which it goes wrong,
      and say what to change. If there is none, say so.
    tools: [Grep, Read]
  synthesizer:
    description: Merges reports into one review.
    prompt: You merge reviewers' reports. Put the worst fault first, drop what is said twice, and add no fault of your own.
  lead:
    prompt: |
      You lead a code review, and read no code yourself. Have the explorer find the files, then start one analyzer for
      each in a single turn, and give all their reports to the synthesizer. Its review is your answer.

steps:
  review:
    agent: lead
    delegates: [explorer, analyzer, synthesizer]
    maxDelegations: 30
    prompt: Review the repository in the workspace for bugs.
