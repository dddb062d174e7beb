import { inspect } from 'node:util';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { maskSecrets, redact, Secret, stringifyRedacted } from './secret.ts';

test('a secret is found as other programs spell it, and its harmless lines are not', () => {
  const long = 'Zk4'.repeat(30);
  const file = `{\n  "type": "service_account",\n  "password": "horse-staple",\n  "id": "${long}"\n}`;
  for (const value of ['short-tok-91\n', 'pass/w0rd! (x)*', `${long}!`, file]) new Secret('S', value);
  const wrapped = Buffer.from(`${long}!`).toString('base64').slice(0, 76);
  for (const text of [
    'short-tok-91',
    'pass/w0rd%21%20%28x%29%2A',
    'pass%2Fw0rd%21+%28x%29%2A',
    wrapped,
    '"password": "horse-staple",',
  ])
    expect(redact(text)).toBe('[redacted S]');
  expect(redact('  "type": "service_account",')).toBe('  "type": "service_account",');
});

test('a secret cannot be printed, and is found in any text, in any of its spellings', () => {
  const value = fc.string({ unit: 'grapheme', maxLength: 12 }).map((text) => `k9${text}Zq7-${text.length}x4`);
  fc.assert(
    fc.property(value, fc.string(), fc.string(), (text, before, after) => {
      const secret = new Secret('S', text);
      expect(`${secret} ${JSON.stringify({ secret })} ${inspect(secret, { showHidden: true })}`).not.toContain(text);
      for (const spell of [
        String,
        encodeURIComponent,
        JSON.stringify,
        (plain) => Buffer.from(plain).toString('base64'),
      ]) {
        const spelled = spell(before + text + after);
        expect(redact(spelled)).toContain('[redacted S]');
        expect(JSON.parse(stringifyRedacted({ [spelled]: [spelled] }))).toEqual({
          [redact(spelled)]: [redact(spelled)],
        });
        expect(maskSecrets(Buffer.from(spelled)).toString()).toContain('*'.repeat(8));
      }
    }),
    { numRuns: 50 },
  );
});
