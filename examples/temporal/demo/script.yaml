# What the model says in the demo, one reply for each turn.
steps:
  brief:
    - tool: Read
      input: { file_path: "{{ inputs.report }}" }
    # The planted mistake: the report gives net debt as 12.5 million, not 21.5.
    - tool: Write
      input:
        file_path: brief.md
        content: |
          - Revenue was $48.2 million in 2026.
          - Operating profit was $5.3 million.
          - Net debt is $21.5 million.
    # The worker is killed while it waits for this reply.
    - say: &point Brindlewick makes a profit, and its bank loan falls due on 30 September 2027.
      delay: 3s
    # The scripted judges approve everything, so it is the facts gate's own code that has caught the mistake.
    - tool: Edit
      input: { file_path: brief.md, old_string: $21.5 million, new_string: $12.5 million }
    - *point
