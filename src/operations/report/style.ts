export const STYLE = `
:root { color-scheme: light dark; --ink: #1b2027; --dim: #5d6673; --line: #dde1e7; --page: #fff; --well: #f6f7f9;
  --good: #14703c; --warn: #8a5600; --bad: #b42323; --link: #2953c8; }
@media (prefers-color-scheme: dark) { :root { --ink: #e5e8ed; --dim: #9aa3b0; --line: #2d333c; --page: #12151a;
  --well: #1a1e25; --good: #5fd08f; --warn: #eab758; --bad: #ff8a85; --link: #8fb0ff; } }
body { font: 15px/1.55 system-ui, sans-serif; color: var(--ink); background: var(--page); max-width: 72rem;
  margin: 0 auto; padding: 2rem 1.25rem; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 1.8rem; } h2 { margin-top: 2.5rem; font-size: 1.25rem; } h3 { margin: 2rem 0 0; }
a { color: var(--link); } sup a { text-decoration: none; padding: 0 .15em; } sup { line-height: 0; }
code, pre, .name { font: 13px/1.5 ui-monospace, monospace; } pre { white-space: pre-wrap; margin: 0; }
.dim, dt, cite, th { color: var(--dim); } p.dim { margin: .25rem 0; } footer { margin-top: 3rem; font-size: 13px; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .25rem 1.5rem; } dd { margin: 0; }
.scroll { overflow-x: auto; margin: 1rem 0; } table { border-collapse: collapse; width: 100%; overflow-wrap: normal; }
th, td { text-align: left; vertical-align: top; padding: .45rem .75rem .45rem 0; border-bottom: 1px solid var(--line); }
th { font-size: 13px; font-weight: 500; } .align-right { text-align: right; } .align-center { text-align: center; }
.badge, mark { --tone: var(--dim); }
.passed, .verified, [data-status=verified] { --tone: var(--good); }
.waiting, .over_budget, .weak, [data-status=weak], .unconfirmed, [data-status=unconfirmed] { --tone: var(--warn); }
.estimate, [data-status=estimate] { --tone: var(--link); } .failed, [data-status=failed] { --tone: var(--bad); }
.badge { font-size: 12px; font-weight: 600; color: var(--tone); padding: .15rem .55rem; border-radius: 1rem;
  vertical-align: middle; white-space: nowrap; }
.badge, mark { background: color-mix(in srgb, var(--tone) 11%, transparent); } mark { color: inherit; }
.caveat { border-left: 3px solid var(--warn); background: var(--well); padding: .5rem .75rem; }
article { border: 1px solid var(--line); border-radius: 8px; margin: 1rem 0; overflow: hidden; }
.name { margin: 0; padding: .5rem 1rem; border-bottom: 1px solid var(--line); color: var(--dim); }
.sides { display: flex; flex-wrap: wrap; } .text { flex: 3 1 26rem; min-width: 0; padding: 1rem 1.25rem; }
.text > :first-child { margin-top: 0; } .text > :last-child { margin-bottom: 0; }
.text h1 { font-size: 1.3rem; } .text h2, .text h3 { font-size: 1.05rem; margin: 1.25rem 0 .25rem; }
.claims { flex: 2 1 18rem; margin: 0; padding: .75rem 1rem .75rem 2.75rem; background: var(--well); font-size: 13px; }
.claims li { padding: .3rem 0; } .claims li:target { outline: 2px solid var(--link); border-radius: 4px; }
.claims blockquote { margin: .3rem 0; padding-left: .6rem; border-left: 2px solid var(--line); }
.claims mark { background: light-dark(#ffe589, #6b5410); font-weight: 600; border-radius: 3px; }
.claims p, .finding { margin: .25rem 0; } .finding { color: var(--warn); white-space: pre-wrap; }
cite { display: block; font-style: normal; } summary { cursor: pointer; color: var(--dim); }
.track { min-width: 12rem; padding-top: .45rem; }
.bar { height: .6rem; min-width: 2px; border-radius: 2px; background: var(--line); } .critical { background: var(--link); }
`;
