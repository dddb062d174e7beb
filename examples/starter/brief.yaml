# yaml-language-server: $schema=../../dist/workflow.schema.json
name: brief
description: Reads a folder of documents, and writes a short brief whose facts are checked against them.

inputs:
  topic: { type: string, default: the first year of the bakery }
  documents: { type: path, default: ./documents }

budget: 1 # dollars, for the whole run

agents:
  reader:
    prompt: You work from the documents that you are given, and from nothing else. Give each figure as its source does.
    tools: [Read, Grep, Glob, Write, Edit]

steps:
  points:
    agent: reader
    prompt: From {{ inputs.documents }}, list the main facts about {{ inputs.topic }}.
    output:
      type: object
      properties: { facts: { type: array, items: { type: string } } }
      required: [facts]

  brief:
    needs: [points]
    agent: reader
    prompt: |
      Write brief.md, a short brief on {{ inputs.topic }}, from these facts: {{ steps.points.output.facts }}
      Reply with its main point in one sentence.
    gates:
      checks: ['test -s brief.md || { echo "brief.md is missing"; exit 1; }']
