import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { findWindow, frameGraph, isInView, listLinks, pickDrawn } from '../web/src/run/graph-window.ts';
import { dropImplied, layOut } from '../web/src/run/layout.ts';
import { makeTimeScale } from '../web/src/run/time-scale.ts';

const HOUR_MS = 3_600_000;
const nameOf = (at) => ['constructor', '__proto__'][at] ?? `s${at}`;

/** Small ones go to dagre, and large ones do not. A step may come before its needs. */
const shapes = fc
  .oneof(fc.integer({ min: 1, max: 12 }), fc.constant(310))
  .chain((size) => fc.array(fc.array(fc.nat(), { maxLength: 3 }), { minLength: size, maxLength: size }))
  .map((picks) =>
    picks.map((own, at) => [nameOf(at), at === 0 ? [] : [...new Set(own.map((n) => nameOf(n % at)))]]).reverse(),
  );

test('a step is laid out after its needs and over no other, and is drawn when it is chosen', () => {
  fc.assert(
    fc.property(shapes, fc.boolean(), fc.nat(), (whole, isDownward, pick) => {
      const shape = dropImplied(whole);
      const layout = layOut(shape, isDownward);
      const axis = isDownward ? 'y' : 'x';
      expect(listLinks(whole, layout).filter(({ from, to }) => from[axis] >= to[axis])).toEqual([]);
      const { card, places } = layout;
      const points = [...places.values()];
      const overlap = (a, b) => a !== b && Math.abs(a.x - b.x) < card.width && Math.abs(a.y - b.y) < card.height;
      expect(points.filter((a) => points.some((b) => overlap(a, b)))).toEqual([]);

      const [chosen] = shape[pick % shape.length];
      const size = { width: 800, height: 600 };
      const window = findWindow(card, frameGraph(layout, size, chosen), size);
      const { steps, links } = pickDrawn(layout, listLinks(shape, layout), window);
      expect(isInView(layout, frameGraph(layout, size, chosen), size, chosen)).toBe(true);
      expect(steps).toContainEqual({ id: chosen, isInView: true });
      expect(steps.map(({ id }) => id)).toEqual(
        expect.arrayContaining(links.flatMap(({ source, target }) => [source, target])),
      );
    }),
    { numRuns: 30 },
  );
});

test('a night spent waiting for a person leaves the work most of the timeline', () => {
  const step = (kind, from, to) => ({
    id: `${from}`,
    kind,
    startedAt: new Date(from).toISOString(),
    endedAt: new Date(to).toISOString(),
  });
  const [morning, end] = [10 * HOUR_MS, 10 * HOUR_MS + 40_000];
  const scale = makeTimeScale(
    [step('prompt', 0, 60_000), step('approval', 60_000, morning), step('run', morning, end)],
    end,
  );
  expect([60_000, morning, end].map((time) => Math.round(scale.place(time)))).toEqual([60_000, 70_000, 110_000]);
  expect([50_000, 80_000].map(scale.placeTick)).toEqual([50_000, 90_000]);
  expect(
    makeTimeScale([step('prompt', 0, morning), step('run', morning + 60_000, end + 60_000)], end + 60_000).folds,
  ).toEqual([]);
});
