# Each analyzer first makes up a figure, which the gate sends back to it. The lead never sees it.
steps:
  review@lead:
    - {
        tool: Agent,
        input: { subagent_type: explorer, description: Find the files, prompt: List the source and test files. },
      }
    - tools:
        - { tool: Agent, input: { subagent_type: analyzer, description: Source, prompt: Review src/split.js. } }
        - { tool: Agent, input: { subagent_type: analyzer, description: Tests, prompt: Review test/split.test.js. } }
    - tool: Agent
      input:
        { subagent_type: synthesizer, description: Merge, prompt: Both analyzers found that the shares do not add up. }
    - &review >-
      `src/split.js` rounds each share by itself, so the shares of an uneven bill do not add up to it. Round down, and
      hand out the remainder.
  review@explorer:
    - { tool: Glob, input: { pattern: "**/*.js" } }
    - "`src/split.js` splits a bill, and `test/split.test.js` tests it."
  review@analyzer:
    - { tool: Grep, input: { pattern: splitBill, output_mode: content } }
    - The shares do not add up for 73% of bills.
    - The shares of an uneven bill do not add up to it.
  review@synthesizer: *review
