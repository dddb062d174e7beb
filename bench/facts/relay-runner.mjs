// Checks claims through the relay in passes, so that no gate timeout limits how long a reply may take.
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import { checkBatch, createCheckError } from './command.mjs';
import { RelayDirectory } from './relay/directory.mjs';
import { startRelay } from './relay.mjs';

const POLL_INTERVAL_MS = 1000;

/**
 * A request with no reply is rejected at once, and its claim is checked again from the start when the reply exists.
 * Only a claim's last run, in which every request had a reply, counts. Returns `{ checked, costUsd, callCount }` for
 * each sample.
 */
export async function runThroughRelay(command, samples, relayPath) {
  const directory = new RelayDirectory(relayPath);
  const jobsBySample = samples.map((claims) => claims.map((claim) => ({ claim, unanswered: [], run: undefined })));
  const jobs = jobsBySample.flat();
  const listUnfinished = () => jobs.filter(({ run }) => !run);
  console.error(`README.md in ${relayPath} explains how to answer the requests.`);

  while (listUnfinished().length > 0) {
    for (const job of jobs) job.unanswered = job.unanswered.filter((exchange) => !directory.readReply(exchange));
    const readyJobs = listUnfinished().filter(({ unanswered }) => unanswered.length === 0);
    if (readyJobs.length === 0) {
      await sleep(POLL_INTERVAL_MS);
      continue;
    }
    await pMap(readyJobs, async (job) => Object.assign(job, await checkClaim(command, job.claim, directory)), {
      concurrency: availableParallelism(),
    });
    const finishedCount = jobs.length - listUnfinished().length;
    console.error(`Verdicts: ${finishedCount} of ${jobs.length}. Pending requests: ${directory.pendingCount}.`);
  }

  return jobsBySample.map((sampleJobs) => ({
    checked: sampleJobs.flatMap(({ run }) => run.checked),
    costUsd: sampleJobs.reduce((sum, { run }) => sum + run.costUsd, 0),
    callCount: sampleJobs.reduce((sum, { run }) => sum + run.callCount, 0),
  }));
}

/**
 * Uses one process for the claim, because a rejected request stops a whole batch, and a new relay, because a rerun must
 * not be billed as a cache read of the run before it.
 */
async function checkClaim(command, claim, directory) {
  const unanswered = [];
  await using relay = await startRelay(directory, {
    onMissingReply: (exchange) => unanswered.push(exchange),
    separateRepeats: true,
  });
  const run = await checkBatch(command, [claim], [], { ANTHROPIC_API_KEY: 'relay', ANTHROPIC_BASE_URL: relay.url });
  if (unanswered.length > 0) return { unanswered };
  if (run.checked.length === 0) throw createCheckError(run);
  return { unanswered, run };
}
