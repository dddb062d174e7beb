// Times the console in Chromium, with 10,000 runs stored and a 5,000-step run open.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { launchBrowser } from '../test/browser.mjs';
import { COMMAND, seedStore } from './seed-store.mjs';

const FRAMES = 300;
/** A brisk scroll or pan: 2,400 pixels a second. */
const PIXELS_A_FRAME = 40;

const { cwd, token } = seedStore();
const server = spawn(process.execPath, [COMMAND, 'serve', '--port', '0'], { cwd, env: { PATH: process.env.PATH } });
const [url] = /http:\S+/.exec(String(await once(server.stdout, 'data')));
const browser = await launchBrowser();
try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(120_000);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  const readBusyMs = async () =>
    1000 * (await devtools.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration').value;
  const show = (ms) => `${ms.toFixed(1).padStart(6)} ms`;

  async function open(name, path, selector) {
    const start = performance.now();
    await page.goto(`${url}/#${path}`);
    await page.waitForFunction((wanted) => document.querySelector(wanted), selector);
    console.log(`opens in ${show(performance.now() - start)}  ${name}`);
  }

  async function move(name, gesture) {
    const busyBefore = await readBusyMs();
    const gaps = (await page.evaluate(makeGesture, [gesture, FRAMES, PIXELS_A_FRAME])).sort((a, b) => a - b);
    const busy = ((await readBusyMs()) - busyBefore) / FRAMES;
    const at = (share) => show(gaps[Math.ceil(share * FRAMES) - 1]);
    const elements = await page.locator('*').count();
    console.log(
      `frame median ${at(0.5)}  p95 ${at(0.95)}  worst ${at(1)}  CPU ${show(busy)}  ${elements} elements  ${name}`,
    );
  }

  await open('the console, on the runs', `token=${token}`, '.run-row.list-row');
  await move('scrolling the runs, as pages load', 'scroll');
  await page.waitForFunction(() => {
    document.querySelector('.virtual-list').scrollTop = 1e9;
    return document.querySelector('[aria-setsize="10000"]');
  });
  await page.locator('.virtual-list').evaluate((list) => list.scrollTo(0, 200_000));
  await move('scrolling the runs, with all 10,000 loaded', 'scroll');
  await open('the graph', '/runs/large', '.step-card');
  await move('panning the graph', 'pan');
  await open('a step', '/runs/large/graph?step=s4321', '.side-panel .text-block');
  await open('the timeline', '/runs/large/timeline', '.track i');
  await move('scrolling the timeline', 'scroll');
  await open('the log', '/runs/large/log', '.log-row');
  await move('scrolling the log, as pages load', 'scroll');
  await open('spend', '/spend?ledger=scripted', '.bar-row');

  await fetch(`${url}/api/runs/large/rerun`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}` },
    body: JSON.stringify({ from: Array.from({ length: 50 }, (_, lane) => `s${lane}`) }),
  });
  await open('the graph, while the run goes again', '/runs/large', '.step-card');
  await move('panning the graph, while the run goes again', 'pan');
  await page.getByRole('button', { name: 'Pause' }).waitFor();
} finally {
  await browser.close();
  server.kill('SIGKILL');
  await once(server, 'exit');
  rmSync(cwd, { recursive: true });
}

/** Runs in the page. Moves a little in each frame, and returns the gaps between the frames. */
async function makeGesture([gesture, frames, pixels]) {
  const target = document.querySelector(gesture === 'pan' ? '.react-flow__pane' : '.virtual-list');
  const before = target.textContent;
  const gaps = [];
  for (let last = await new Promise(requestAnimationFrame); gaps.length < frames;) {
    // React Flow pans by half of what the wheel says.
    const wheel = { deltaX: 2 * pixels, deltaY: pixels / 2, bubbles: true, cancelable: true };
    if (gesture === 'pan') target.dispatchEvent(new WheelEvent('wheel', wheel));
    else target.scrollTop += pixels;
    const now = await new Promise(requestAnimationFrame);
    gaps.push(now - last);
    last = now;
  }
  if (!target.textContent || target.textContent === before)
    throw new Error(`The ${gesture} brought nothing into view.`);
  return gaps;
}
