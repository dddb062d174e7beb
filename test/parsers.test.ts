import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { parseDurationMs } from '../src/core/duration.ts';
import { findInexactInteger } from '../src/core/json.ts';
import { formatUsd, parseUsd } from '../src/core/money.ts';
import { toTurns } from '../src/core/turns.ts';
import { readSegments } from '../src/documents/passages.ts';
import { dropOwnOutput } from '../src/gates/commands/own-output.ts';
import { calculate } from '../src/gates/facts/expression.ts';
import { checkFacts } from '../src/gates/facts/facts.ts';
import { readModelJson } from '../src/gates/output.ts';
import { parseAgentFile, readFrontMatter } from '../src/workflow/agent-file.ts';
import { fitInput } from '../src/workflow/inputs.ts';

/** Texts made of these pieces, which reach further into a parser than random characters do. */
const soupOf = (pieces, maxLength = 25) =>
  fc.array(fc.constantFrom(...pieces), { maxLength, size: 'max' }).map((parts) => parts.join(''));
const words = (text) => [...text.split(' '), ' ', ' ', '\n'];
const holds = (...args) => fc.assert(fc.property(...args));

describe('what people type', () => {
  test('a duration is the sum of its parts, however they are spelled', () => {
    const units = {
      ms: 1,
      msec: 1,
      milliseconds: 1,
      s: 1e3,
      secs: 1e3,
      Second: 1e3,
      m: 6e4,
      MIN: 6e4,
      minutes: 6e4,
      h: 36e5,
      hrs: 36e5,
      d: 864e5,
      days: 864e5,
    };
    const part = fc.tuple(
      fc.nat(9999),
      fc.constantFrom('', '.5', '.125'),
      fc.constantFrom('', ' ', '\u00a0'),
      fc.constantFrom(...Object.keys(units)),
    );
    holds(fc.array(part, { minLength: 1, maxLength: 2 }), fc.constantFrom('', ' '), (parts, gap) => {
      const sum = parts.reduce((ms, [whole, fraction, , unit]) => ms + Number(whole + fraction) * units[unit], 0);
      expect(parseDurationMs(parts.map((one) => one.join('')).join(gap))).toBe(Math.round(sum));
    });
  });

  test('an amount that is printed reads back the same, and other text is an amount or nothing', () => {
    holds(fc.nat(1e8), (cents) => void expect(parseUsd(formatUsd(cents / 100))).toBe(cents * 1e7));
    holds(soupOf(words('$ 1 0 . , - e usd ٣'), 5), (text) => {
      const nanos = parseUsd(text);
      expect(nanos === undefined || (Number.isSafeInteger(nanos) && !/[,e-]/.test(text))).toBe(true);
    });
  });

  test('an input in brackets is plain JSON or is refused', () => {
    const readList = (text) => fitInput({ name: 'l', type: 'list' }, text, '/');
    holds(fc.array(fc.jsonValue({ maxDepth: 2 })), (list) => {
      const text = JSON.stringify(list);
      expect(readList(text)).toEqual(findInexactInteger(text) ? undefined : JSON.parse(text));
    });
    holds(soupOf(words('[ ] { } , : a 1 &a *a .inf .nan !!set !!binary !!timestamp 2020-01-01 ?'), 5), (text) => {
      const value = readList(`[${text}]`);
      expect(value).toStrictEqual(value && JSON.parse(JSON.stringify(value)));
    });
  });

  test("an agent file's front matter gives back its fields and its body", () => {
    const text = soupOf(words('a : # --- " - é tools:'), 8);
    holds(text, text, (description, body) => {
      const fields = { description: `a${description}a`, tools: ['Read'] };
      expect(readFrontMatter(`---\n${stringify(fields)}---\n${body}`)).toEqual({
        fields,
        unreadable: [],
        body: `\n${body}`,
      });
    });
  });

  test('any front matter gives an agent or a fault', () => {
    holds(
      soupOf(words('\ntools: \nmodel: \ndescription: \nskills: \nmaxTurns: [ ] { } " &a *a *b Read , - | 3')),
      (text) => {
        const parsed = parseAgentFile(`---\n${text}\n---\nGo.`);
        expect('fault' in parsed || parsed.entry.prompt === 'Go.').toBe(true);
      },
    );
  });

  test.each([
    ['---\ntools: Read, Bash\ndisallowedTools: [Bash\n---\nGo.', 'disallowedTools'],
    ['---\ntools: Read, Bash\ndisallowedTools:\u00a0Bash\n---\nGo.', 'disallowedTools'],
    ['---\ntools: Read\nGo.', 'no --- line'],
    ['\n', 'is empty'],
  ])('an agent file is never read in part: %j', (text, cause) => {
    expect(parseAgentFile(text)).toEqual({ fault: expect.stringContaining(cause) });
  });
});

describe('what models write', () => {
  test('JSON is found in a fence, and a long whole number only outside strings', () => {
    holds(fc.jsonValue({ maxDepth: 2 }), fc.bigInt(2n ** 53n, 2n ** 70n), (value, big) => {
      const json = JSON.stringify(value, undefined, 1);
      expect(readModelJson(`Here:\r\n\`\`\`json\r\n${json}\r\n\`\`\`\r\n`)).toEqual(JSON.parse(json));
      expect(findInexactInteger(JSON.stringify([`\\"${big}`, `${big}\\`]))).toBeUndefined();
      expect(findInexactInteger(`["\\\\", ${big}]`)).toBe(String(big));
    });
  });

  test('arithmetic comes out as JavaScript has it, and other text is a number or NaN', () => {
    const { sum } = fc.letrec((tie) => ({
      sum: fc.oneof(
        { maxDepth: 3 },
        fc.integer({ min: 1, max: 99 }).map(String),
        fc.tuple(tie('sum'), fc.constantFrom(' + ', ' - ', ' * ', ' / '), tie('sum')).map((parts) => parts.join('')),
        tie('sum').map((inner) => `(${inner})`),
      ),
    }));
    holds(sum, (text) => {
      const expected = new Function(`return ${text}`)();
      fc.pre(Number.isFinite(expected));
      expect(calculate(text)).toBeCloseTo(expected, 6);
    });
    holds(soupOf(words('1 2.5 0 ( ) + - * ** / % $ , x [ ] ? : " .'), 8), (text) => {
      expect(calculate(text)).toBeTypeOf('number');
    });
  });

  test('no command takes evidence away from a source, or breaks the gate', () => {
    const source = { kind: 'source', origin: { label: 'a' }, text: 'Sales were 48.' };
    const pieces = words(
      'echo cat printf python3 node awk sed for do done if then fi cd -c -e f.txt x= $x $( ) ` " \' | > >> < <<E \nE\n ; && { } $(( )) ${ 48 \\',
    );
    holds(soupOf(pieces, 16), (command) => {
      const evidence = [
        source,
        { kind: 'computed', origin: { label: 'Bash', tool: 'Bash' }, text: '48', mayRepeat: command },
      ];
      expect(dropOwnOutput([{ step: 'a', evidence }])[0].evidence).toContainEqual(source);
    });
  });

  test('any messages give turns', () => {
    const block = fc.record({
      type: fc.constantFrom('text', 'tool_use', 'tool_result'),
      id: fc.jsonValue({ maxDepth: 0 }),
      content: fc.jsonValue({ maxDepth: 1 }),
    });
    const message = fc.record({
      role: fc.constantFrom('user', 'assistant'),
      content: fc.oneof(fc.array(block), fc.jsonValue({ maxDepth: 1 })),
    });
    holds(fc.array(message), (messages) => void expect(toTurns(messages).length).toBeLessThanOrEqual(messages.length));
  });

  test('HTML keeps a paragraph, whatever was left open or closed before it', () => {
    holds(
      soupOf(words('<table> </table> <tr> <td> </td> <th> <li> <p> </p> <br> <sup> <a> <h1> <pre> &amp; &#0; 7')),
      (html) => {
        const segments = readSegments(`${html}<p>needle</p>`, 'html');
        expect(segments.map(({ span }) => span.text).join()).toContain('needle');
      },
    );
  });

  test.each(['markdown', 'text', 'html', 'json', 'csv'])('any %s gets a verdict from any source', async (format) => {
    const text = soupOf(
      words(
        '| |---| # - ``` <td> <tr> <table> { } [ ] " : , ; \t $ % 1 0 48.2 1,234 e999 / million two May 2026 Q3 “ ” http://a.example/ ( ) \ud83d',
      ),
      30,
    );
    await fc.assert(
      fc.asyncProperty(text, text, fc.constantFrom('a.md', 'a.csv', 'a.json', 'a.html'), async (claim, seen, label) => {
        const source = { origin: { label }, tier: 'primary', text: seen, echoes: [] };
        const { findings } = await checkFacts([{ name: 'a', format, text: claim }], [source]);
        expect(findings.filter(({ message }) => /undefined|NaN/.test(message))).toEqual([]);
      }),
    );
  });
});
