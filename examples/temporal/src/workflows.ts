import { ActivityCancellationType, proxyActivities } from '@temporalio/workflow';
// Types only: Gatework cannot be loaded in a Temporal workflow's sandbox.
import type { Activities, Brief, BriefRequest } from './activities.ts';

const { writeBrief } = proxyActivities<Activities>({
  startToCloseTimeout: '2 hours',
  // How long a dead worker goes unnoticed.
  heartbeatTimeout: '10 seconds',
  cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  retry: { maximumAttempts: 10 },
});

export function briefInvestor(request: BriefRequest): Promise<Brief> {
  return writeBrief(request);
}
