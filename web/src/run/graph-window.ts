import type { Viewport } from '@xyflow/react';
import type { Layout, Point, Shape, Size } from './layout.ts';

export const MIN_ZOOM = 0.4;
/** Below this the cards cannot be read, so a larger graph is shown in part. */
const READABLE_ZOOM = 0.5;
const MARGIN = 20;
const TOOLS_HEIGHT = 36;
/** The window moves in steps of this much, so that most frames of a pan change nothing that is drawn. */
const TILE = 100;
/** A step can have thousands of needs. Only so many edges are drawn that lead out of the window. */
const MOST_LEAVING = 40;
const MOST_LINKS = 600;

export interface Link {
  source: string;
  target: string;
  from: Point;
  to: Point;
}

interface Drawn {
  steps: { id: string; isInView: boolean }[];
  links: Link[];
}

export type Window = [left: number, top: number, right: number, bottom: number];

/** All of the graph if it can be read so, or else the part around `focus` or at its start. */
export function frameGraph({ places, card }: Layout, canvas: Size, focus: string | undefined): Viewport {
  const size = { width: canvas.width, height: canvas.height - TOOLS_HEIGHT };
  const points = [...places.values()];
  const width = points.reduce((most, { x }) => Math.max(most, x), 0) + card.width;
  const height = points.reduce((most, { y }) => Math.max(most, y), 0) + card.height;
  const fitting = Math.min(1, (size.width - 2 * MARGIN) / width, (size.height - 2 * MARGIN) / height);
  const zoom = fitting < READABLE_ZOOM ? 1 : fitting;
  const at = places.get(focus ?? '') ?? points[0] ?? { x: 0, y: 0 };
  const place = (room: number, length: number, centre: number): number =>
    length * zoom < room
      ? (room - length * zoom) / 2
      : Math.min(MARGIN, Math.max(room - MARGIN - length * zoom, room / 2 - centre * zoom));
  return {
    zoom,
    x: place(size.width, width, at.x + card.width / 2),
    y: place(size.height, height, at.y + card.height / 2),
  };
}

export function isInView({ places, card }: Layout, { x, y, zoom }: Viewport, size: Size, id: string): boolean {
  const at = places.get(id) ?? { x: 0, y: 0 };
  const [left, top] = [at.x * zoom + x, at.y * zoom + y];
  return left >= 0 && top >= 0 && left + card.width * zoom <= size.width && top + card.height * zoom <= size.height;
}

/** The part of the plane in which a card's corner must be, for the card to be in view or next to it. */
export function findWindow(card: Size, { x, y, zoom }: Viewport, { width, height }: Size): Window {
  const down = (length: number): number => Math.floor(length / TILE) * TILE;
  return [
    down(-x / zoom - card.width),
    down(-y / zoom - card.height),
    down((width - x) / zoom) + TILE,
    down((height - y) / zoom) + TILE,
  ];
}

export function listLinks(shape: Shape, { places }: Layout): Link[] {
  return shape.flatMap(([target, needs]) =>
    needs.flatMap((source) => {
      const [from, to] = [places.get(source), places.get(target)];
      return from && to ? { source, target, from, to } : [];
    }),
  );
}

/** React Flow's own culling looks at every step in every frame, so it is given only these. */
export function pickDrawn({ places }: Layout, all: Link[], [left, top, right, bottom]: Window): Drawn {
  const isInside = ({ x, y }: Point): boolean => x >= left && x <= right && y >= top && y <= bottom;
  const touching = all.filter(({ from, to }) => isInside(from) || isInside(to));
  const isWithin = ({ from, to }: Link): boolean => isInside(from) && isInside(to);
  const links = [
    ...touching.filter(isWithin).slice(0, MOST_LINKS),
    ...touching.filter((link) => !isWithin(link)).slice(0, MOST_LEAVING),
  ];
  const ends = new Set(links.flatMap(({ from, to }) => [from, to]));
  // In the file's order, which is then the keyboard's.
  const steps: Drawn['steps'] = [];
  places.forEach((place, id) => {
    if (isInside(place) || ends.has(place)) steps.push({ id, isInView: isInside(place) });
  });
  return { steps, links };
}
