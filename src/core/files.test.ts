import { expect, test } from 'vitest';
import { mergeChanges } from './files.ts';
import { Graph } from './graph.ts';

const file = (hash) => ({ kind: 'file', hash, size: 1, mode: 0o644 });
const needs = (...steps) => steps.map((step) => ({ step, allow: [] }));
const diamond = new Graph([
  { name: 'top', needs: [] },
  { name: 'left', needs: needs('top') },
  { name: 'right', needs: needs('top') },
]);
const merge = (changes) =>
  mergeChanges(
    Object.entries(changes).map(([name, made]) => ({ id: name, name, changes: Object.entries(made) })),
    (ancestor, of) => diamond.isAncestor(ancestor, of),
  );

test.each([
  [
    'a change on one side wins over the original',
    { top: { f: file('1') }, left: { f: file('2') }, right: {} },
    { f: file('2') },
  ],
  [
    'a deletion on one side does too',
    { top: { f: file('1') }, left: { f: null }, right: { g: file('1') } },
    { g: file('1') },
  ],
  [
    'the same change on both sides is no conflict',
    { left: { f: file('2') }, right: { f: file('2') } },
    { f: file('2') },
  ],
])('%s', (_name, changes, files) => {
  expect(merge(changes)).toMatchObject({ files: new Map(Object.entries(files)), conflicts: [] });
});

test.each([
  ['a change and a deletion', { top: { f: file('1') }, left: { f: file('2') }, right: { f: null } }],
  ['a file and a folder', { left: { f: file('1') }, right: { 'f/g': file('1') } }],
  ['a link and a path through it', { left: { f: { kind: 'link', target: '.' } }, right: { 'f/g': file('1') } }],
])('%s conflict', (_name, changes) => {
  expect(merge(changes).conflicts.map((versions) => versions.map(({ writer }) => writer.id))).toEqual([
    ['left', 'right'],
  ]);
});

test('ancestry holds along a chain longer than a machine word', () => {
  const chain = new Graph(
    Array.from({ length: 100 }, (_, at) => ({ name: `s${at}`, needs: at ? needs(`s${at - 1}`) : [] })),
  );
  expect(chain.ancestorsOf('s70').map(({ name }) => name)).toEqual(Array.from({ length: 70 }, (_, at) => `s${at}`));
  expect(chain.isAncestor('s71', 's70')).toBe(false);
});
