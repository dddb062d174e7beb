# The operator's settings, for commands that are given in this folder.
principals:
  default:
    budget: { daily: 20 } # dollars, over all runs

# What the console, the HTTP API and MCP may start, under `gatework serve`.
workflows:
  brief: { file: brief.yaml, paths: [documents] }
  rehearsal: { file: brief.yaml, script: brief.script.yaml }
