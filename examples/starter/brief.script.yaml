# What the scripted model says, turn by turn. After a real run, `gatework record RUN` writes a file like this.
steps:
  points:
    - tool: Read
      input: { file_path: "{{ inputs.documents }}/first-year.md" }
    - json:
        facts:
          - The bakery sold 48,200 loaves.
          - Revenue was $212,000.
          - The oven is too small on Saturdays.

  brief:
    - tool: Write
      input:
        file_path: brief.md
        content: |
          The bakery sold 48,200 loaves. Revenue was $221,000. The oven is too small on Saturdays.
    - The oven is too small on Saturdays.
    # The revenue above is wrong on purpose. The facts gate sends it back, and these turns repair it.
    - tool: Edit
      input: { file_path: brief.md, old_string: "$221,000", new_string: "$212,000" }
    - The oven is too small on Saturdays.
