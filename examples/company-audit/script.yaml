# What the scripted model says. It plants two faults: a wrong sum in the business case, and a gap in audit.json.
web:
  summary: Nonesuch Outfitters will open an online shop for Canada in April 2027.
  results:
    - url: https://nonesuch.example/news/canada
      title: Nonesuch goes north
      quote: Nonesuch Outfitters will open an online shop for Canada in April 2027.

steps:
  company:
    - tools:
        - { tool: Skill, input: { skill: company-profile } }
        - &annual-report { tool: Read, input: { file_path: "{{ inputs.documents }}/annual-report.md" } }
    - tool: Write
      input:
        file_path: research/company.md
        content: |
          # Company

          Source: annual-report.md.

          - Nonesuch Outfitters Inc. trades on the Imaginary Stock Exchange as NSCH.
          - It has 62 shops and 2,300 employees.
          - Its stated priority is to "help customers find the right gear online".
    - json: { legalName: Nonesuch Outfitters Inc., listing: { exchange: Imaginary Stock Exchange, ticker: NSCH } }

  products:
    - tools: [{ tool: Skill, input: { skill: products } }, *annual-report]
    - tool: Write
      input:
        file_path: research/products.md
        content: |
          # Products

          Source: annual-report.md.

          - Clothing is the largest line, followed by footwear and camping equipment.
          - The online catalogue has 48,000 items, and the average online order was $118.
    - It sells outdoor clothing and equipment, with 48,000 items online.

  technology:
    - tools:
        - { tool: Skill, input: { skill: technology } }
        - &offer { tool: Read, input: { file_path: "{{ inputs.offer }}" } }
        - &site-review { tool: Read, input: { file_path: "{{ inputs.documents }}/site-review.md" } }
    - tool: Write
      input:
        file_path: research/technology.md
        content: |
          # Technology

          Source: site-review.md.

          - The shop runs on Notional Commerce, with its built-in search.
          - The platform contract ends on 30 June 2027.
    - It uses the built-in search of Notional Commerce.

  journey:
    - tools: [{ tool: Skill, input: { skill: buying-journey } }, *site-review]
    - tool: Write
      input:
        file_path: research/journey.md
        content: |
          # Buying journey

          Source: site-review.md.

          - Visits that use search bring 30% of online revenue.
          - Of all searches, 11% return no results. A misspelt search is one that does.
          - Checkout is one page, and needs no account.
    - Checkout is easy, but 11% of searches return no results.

  customers:
    - tools:
        - { tool: Skill, input: { skill: customer-voice } }
        - { tool: Read, input: { file_path: "{{ inputs.documents }}/customer-survey.md" } }
    - tool: Write
      input:
        file_path: research/customers.md
        content: |
          # Customer voice

          Source: customer-survey.md, in which 1,850 customers rated the company 4.2 out of 5.

          - Praise for product quality is 44% of comments.
          - Trouble finding products is 27% of comments: "I knew you sold it and still could not find it".
    - Customers like the products, and have trouble finding them.

  hiring:
    - tools:
        - { tool: Skill, input: { skill: hiring } }
        - { tool: Read, input: { file_path: "{{ inputs.documents }}/open-roles.csv" } }
    - tool: Write
      input:
        file_path: research/hiring.md
        content: |
          # Hiring

          Source: open-roles.csv.

          - A product manager for discovery, posted on 2 November 2026, is to "choose and roll out a new search provider".
          - A merchandising analyst is to "maintain synonym lists by hand".
    - It is hiring a product manager to choose a search provider.

  committee:
    - tools: [{ tool: Skill, input: { skill: buying-committee } }, *annual-report]
    - tool: Write
      input:
        file_path: research/committee.md
        content: |
          # Buying committee

          Source: annual-report.md.

          - The chief digital officer is accountable for online conversion.
          - The chief technology officer runs the shop platform.
          - The chief financial officer approves every contract above $100,000.
    - The chief digital officer owns the problem, and the chief financial officer approves the contract.

  news:
    - tools:
        - { tool: Skill, input: { skill: news } }
        - &press { tool: Read, input: { file_path: "{{ inputs.documents }}/trade-press.md" } }
        - { tool: WebSearch, input: { query: Nonesuch Outfitters news } }
    - tool: Write
      input:
        file_path: research/news.md
        content: |
          # News

          - Announced: an online shop for Canada in April 2027 (https://nonesuch.example/news/canada).
          - Done: it has appointed its first chief digital officer (trade-press.md, 8 September 2026).
    - It has a new chief digital officer, and will open an online shop for Canada.

  industry:
    - tools: [{ tool: Skill, input: { skill: industry } }, *press]
    - tool: Write
      input:
        file_path: research/industry.md
        content: |
          # Industry

          Source: the Pretend Retail Association, in trade-press.md.

          - The outdoor retail market is $9.6 billion, growing by 4% a year.
          - Among its members, 5% of searches return no results.
          - Most members freeze their sites from November to January.
    - The market is growing by 4% a year.

  competitors:
    - tools: [{ tool: Skill, input: { skill: competitors } }, *annual-report]
    - tool: Write
      input:
        file_path: research/competitors.md
        content: |
          # Competitors

          The company names Figment Trail Supply and Mirage Mountain Goods as its chief competitors (annual-report.md).
    - json: { names: [Figment Trail Supply, Mirage Mountain Goods] }

  competitor[0]:
    - &profiling { tools: [{ tool: Skill, input: { skill: competitor-profile } }, *press] }
    - tool: Write
      input:
        file_path: research/competitor-0.md
        content: |
          # Figment Trail Supply

          Source: trade-press.md.

          - It has revenue of $610 million, and no shops.
          - It has replaced its site search, and says that online conversion has since risen by 9%.
    - Figment has already replaced its site search.

  competitor[1]:
    - *profiling
    - tool: Write
      input:
        file_path: research/competitor-1.md
        content: |
          # Mirage Mountain Goods

          Source: trade-press.md.

          - It is family owned, and has 85 shops.
          - Its site lists only part of its range.
    - Mirage has more shops, and its site lists only part of its range.

  public-financials:
    - tools: [{ tool: Skill, input: { skill: public-financials } }, *annual-report]
    - tool: Write
      input:
        file_path: research/financials.md
        content: |
          # Financials

          Source: annual-report.md.

          - Revenue was $400.0 million in 2026, up 8.1% from $370.0 million.
          - Online revenue was $150.0 million, up 20% from $125.0 million.
          - Operating profit fell from $24.5 million to $22.0 million. Gross margin was 40%.
    - json: { period: "2026", currency: USD, revenue: 400000000, source: annual-report.md }

  private-financials:
    - tools: [{ tool: Skill, input: { skill: private-financials } }, *press]
    - tool: Write
      input:
        file_path: research/financials.md
        content: |
          # Financials

          Source: its chief executive's word to the press, in trade-press.md. These are not audited figures.

          - Revenue for 2026 would be $400 million, with online revenue of $150 million and a gross margin of 40%.
    - json: { period: "2026", currency: USD, revenue: 400000000, source: trade-press.md }

  business-case:
    - tools:
        - { tool: Skill, input: { skill: business-case } }
        - *offer
        - { tool: Grep, input: { pattern: ".", path: research, output_mode: content } }
    - tool: Write
      input:
        file_path: business-case.md
        content: |
          # Business case

          ## Inputs

          | Input | Value | Source |
          |---|---|---|
          | Online revenue | $150 million | research/financials.md |
          | Gross margin | 40% | research/financials.md |
          | Share of online revenue from visits that use search | 30% | research/journey.md |
          | Rise in that revenue, lowest and highest | 3% and 7% | offer.md |
          | Price for a year | $240,000 | offer.md |

          ## Sums

          - Visits that use search bring 30% of $150 million, which is $45 million.
          - A rise of 3% on that $45 million is $1.35 million of sales, and one of 7% is $3.15 million.
          - The low case is $640,000 of profit: 40% of $1.35 million.
          - The high case is $1.26 million of profit: 40% of $3.15 million.
          - Break-even is a rise of 1.3%: the price of $240,000, over 40% of $45 million.

          ## What would change this

          The rise was measured at other retailers. A controlled test on this site would settle it.
    - &summary The low case more than covers the price of $240,000 a year.
    - tool: Edit
      input: { file_path: business-case.md, old_string: "$640,000", new_string: "$540,000" }
    - *summary

  report:
    - tools:
        - { tool: Skill, input: { skill: audit-report } }
        - { tool: Read, input: { file_path: business-case.md } }
        - { tool: Grep, input: { pattern: ".", path: research, output_mode: content } }
    - tools:
        - tool: Write
          input:
            file_path: report.md
            content: |
              # Audit of Nonesuch Outfitters

              ## Verdict

              Pursue. The company is hiring someone to choose a search provider, and its platform contract ends on 30 June 2027.
              The low case is $540,000 of profit, and the price is $240,000 a year (business-case.md).

              ## Findings

              - Of all searches, 11% return no results (site-review.md). Among the trade body's members, 5% do (trade-press.md).
              - Trouble finding products is 27% of comments in its own survey (customer-survey.md).
              - It will open an online shop for Canada in April 2027 (https://nonesuch.example/news/canada).

              ## Competitors

              Figment Trail Supply has replaced its site search, and says that online conversion has since risen by 9%
              (trade-press.md).

              ## Approach

              Go to the chief digital officer, who is accountable for online conversion. Open with the searches that return no
              results, and ask who maintains the synonym lists.

              ## Risks and gaps

              The chief financial officer approves every contract above $100,000 (annual-report.md). No source gives its budget
              for search.
        - tool: Write
          input:
            file_path: audit.json
            content: |
              {
                "company": "Nonesuch Outfitters",
                "verdict": { "decision": "Pursue", "reason": "It is hiring someone to choose a search provider." },
                "lowCase": { "currency": "USD", "profit": 540000, "sum": "3% of 30% of $150 million, at 40%", "price": 240000 },
                "findings": [
                  { "finding": "Of all searches, 11% return no results.", "source": "site-review.md" },
                  { "finding": "Trouble finding products is 27% of comments." }
                ],
                "competitors": ["Figment Trail Supply", "Mirage Mountain Goods"],
                "approach": {
                  "role": "Chief digital officer",
                  "opening": "Your customers say that they cannot find what you sell.",
                  "questions": ["Who maintains the synonym lists?", "Must search be ready for Canada?"]
                },
                "gaps": ["Its budget for search"]
              }
    - &verdict Pursue. It is about to choose a search provider, and the low case covers the price.
    - tool: Edit
      input:
        {
          file_path: audit.json,
          old_string: 'of comments." }',
          new_string: 'of comments.", "source": "customer-survey.md" }',
        }
    - *verdict

# The judge says how a figure follows from the sources and from earlier sums, and the gate's own code does the sum again.
# A figure that only repeats one, as in the report, needs no ruling.
facts:
  business-case:
    rulings:
      - { claim: A rise of 3%, derive: { $1.35 million: 45 * 0.03, $3.15 million: 45 * 0.07 } }
      - { claim: low case is, derive: { "$640,000": 1350000 * 0.4 } }
      - { claim: Break-even, derive: { 1.3%: 240000 / (45000000 * 0.4) * 100 } }
