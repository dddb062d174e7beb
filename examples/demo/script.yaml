# What the model says in `gatework demo`. Each step's replies are given in order.
defaults: { delay: 600ms }

steps:
  financials:
    - tool: Read
      input: { file_path: "{{ inputs.documents }}/annual-report.md" }
    - tool: Write
      input:
        file_path: notes/financials.md
        content: |
          # Financials

          Source: annual-report.md.

          - Revenue was $48.2 million in 2026, up 17.6% from $41.0 million.
          - Operating profit was $5.3 million.
          - Energy costs rose from $5.6 million to $7.4 million.
          - Net debt is $12.5 million, and the bank loan falls due on 30 September 2027.
          - Depots ran at 94% of capacity.
    - Revenue grew to $48.2 million, but energy costs and debt grew faster.

  customers:
    - tool: Glob
      input: { pattern: "*.csv", path: "{{ inputs.documents }}" }
    - tool: Read
      input: { file_path: "{{ inputs.documents }}/customers.csv" }
    - tool: Write
      input:
        file_path: notes/customers.md
        content: |
          # Customers

          Source: customers.csv.

          | Customer | Share of revenue | Contract ends |
          |---|---|---|
          | Harrowgate Grocers | 31% | 30 June 2027 |
          | Pellam Pharma | 18% | 31 March 2029 |
    - json: { largest: Harrowgate Grocers, contractEnds: "2027-06-30" }

  market:
    - tool: Grep
      input: { pattern: market, path: "{{ inputs.documents }}" }
    - tool: Read
      input: { file_path: "{{ inputs.documents }}/market-survey.md" }
    - tool: Write
      input:
        file_path: notes/market.md
        content: |
          # Market

          Source: https://surveys.example/cold-storage-2026.

          - The regional market is worth $610 million, and grows by 7% a year.
          - Norrfrost Logistics has a market share of 22%, and Brindlewick has 8%.
          - Norrfrost will open an automated depot in the second quarter of 2027, close to Harrowgate Grocers.
    - Brindlewick has 8% of a growing market, and the leader is moving in beside its largest customer.

  audit:
    - tools:
        - { tool: Read, input: { file_path: notes/financials.md } }
        - { tool: Read, input: { file_path: notes/customers.md } }
        - { tool: Read, input: { file_path: notes/market.md } }
    # The planted mistake: the annual report gives net debt as 12.5 million, not 21.5.
    - tool: Write
      input:
        file_path: audit.md
        content: |
          # Audit of Brindlewick Cold Chain

          ## Verdict

          A growing business that rests on one contract. Wait until Harrowgate Grocers has renewed.

          ## Strengths

          - Revenue was $48.2 million in 2026, up 17.6% from $41.0 million (annual report).
          - The operating margin was 11% (annual report).
          - The regional market grows by 7% a year (market survey).

          ## Risks

          - Harrowgate Grocers brings 31% of revenue, and its contract ends on 30 June 2027 (customer list).
          - Norrfrost will open an automated depot close to Harrowgate in Q2 2027 (market survey).
          - Net debt is $21.5 million, and the bank loan falls due on 30 September 2027 (annual report).
          - Depots ran at 94% of capacity. In the chief executive's words, "We grew faster than our cold rooms did".
    - &verdict Brindlewick is growing, but 31% of its revenue rests on a contract that ends on 30 June 2027.
    # The facts gate has sent its finding back by now.
    - tool: Edit
      input: { file_path: audit.md, old_string: $21.5 million, new_string: $12.5 million }
    - *verdict

# The scripted judge approves everything, so it is the gate's own code that catches the mistake.
# Here it shows the arithmetic behind the margin, which the gate then does again for itself.
facts:
  audit:
    rulings:
      - claim: operating margin
        quotes: ["Revenue | 48.2", "Operating profit | 5.3"]
        derive: { 11%: 5.3 / 48.2 * 100 }
      - { claim: Net debt is $12.5 million, quotes: "| Net debt | 12.5 | 9.8 |" }
      - { claim: regional market, quotes: The regional market is worth $610 million and is growing by 7% a year. }
      - { claim: 31%, quotes: "Harrowgate Grocers,food retail,31%,2027-06-30" }
      # Headings and advice state no fact.
      - { claim: Audit of, verdict: not_a_claim }
      - { claim: Verdict, verdict: not_a_claim }
      - { claim: Strengths, verdict: not_a_claim }
      - { claim: A growing business, verdict: not_a_claim }
      - { claim: Wait until, verdict: not_a_claim }
