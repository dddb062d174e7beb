# yaml-language-server: $schema=../../dist/workflow.schema.json
name: company-audit
description: Three agents read a company's documents side by side, and a fourth writes the audit.

inputs:
  company: { type: string, default: Brindlewick Cold Chain }
  documents: { type: path, default: ./documents }
  signOff: { type: boolean, default: false, description: Ask a person to accept the audit. }

budget: 3

agents:
  researcher:
    prompt: >
      You research a company from the documents that you are given, and from nothing else.
      Give each figure as its source does, and name the source. If something is not there, say so.
    tools: [Read, Grep, Glob, Write, Edit]
  writer:
    prompt: >
      You write short audits for an investor who has two minutes. Lead with the verdict.
      Use only figures from the research notes, and show the figures behind any that you work out.
    tools: [Read, Glob, Write, Edit]

steps:
  financials:
    agent: researcher
    prompt: >
      From {{ inputs.documents }}, write notes/financials.md on the revenue, profit, costs and debt
      of {{ inputs.company }}. Reply with the main point in one sentence.

  customers:
    agent: researcher
    prompt: >
      From {{ inputs.documents }}, write notes/customers.md on how much {{ inputs.company }} depends
      on its largest customers. Reply with the largest one.
    output:
      type: object
      properties:
        largest: { type: string }
        contractEnds: { type: string, format: date }
      required: [largest, contractEnds]

  market:
    agent: researcher
    prompt: >
      From {{ inputs.documents }}, write notes/market.md on the market and the rivals
      of {{ inputs.company }}. Reply with the main point in one sentence.

  audit:
    needs: [financials, customers, market]
    agent: writer
    prompt: >
      Read the notes in notes/ and write audit.md, an audit of {{ inputs.company }} with the
      sections Verdict, Strengths and Risks. Give particular thought to the contract with
      {{ steps.customers.output.largest }}. Reply with the verdict in one or two sentences.
    gates:
      checks:
        - for section in Verdict Strengths Risks; do grep -q "^## $section" audit.md || { echo "audit.md needs a '## $section' section"; exit 1; }; done

  sign-off:
    needs: [audit]
    if: inputs.signOff
    approval: Accept the audit of {{ inputs.company }}?
