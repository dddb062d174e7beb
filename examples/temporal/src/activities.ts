import { ApplicationFailure, Context } from '@temporalio/activity';
import { type Gatework, type RunView, UsageError } from 'gatework';
import { briefing } from './briefing.ts';

export interface BriefRequest {
  /** A path that every worker can read. */
  report: string;
  /** The cap in dollars, for all attempts together. */
  budget: number;
}

export interface Brief {
  gateworkRunId: string;
  summary: string;
  artifactsDir: string;
  costUsd: number;
}

export type Activities = ReturnType<typeof createActivities>;

const HEARTBEAT_MS = 1000;

export function createActivities(gatework: Gatework) {
  return {
    async writeBrief({ report, budget }: BriefRequest): Promise<Brief> {
      const context = Context.current();
      const { workflowExecution, activityRunId, activityId } = context.info;
      // Every attempt has the same id, so a retry joins the run and carries on from its checkpoint.
      // A workflow id can be used again and can hold any character. The id of its execution is a UUID.
      const id = `temporal-${workflowExecution?.runId ?? activityRunId}-${activityId}`;
      const signal = context.cancellationSignal;

      // On a timer, since one model call can go for minutes without an event.
      const heartbeats = setInterval(() => context.heartbeat(id), HEARTBEAT_MS);
      try {
        const run = await gatework.run(briefing, { id, inputs: { report }, budget, signal });
        if (run.status === 'passed') {
          const { artifactsDir, costUsd } = run;
          return { gateworkRunId: id, summary: String(run.steps.brief.output), artifactsDir, costUsd };
        }
        // The signal only pauses the run. That suits a worker's shutdown or a timeout, which a retry follows.
        if (context.cancellationDetails?.cancelRequested) {
          await gatework.cancel(id);
          throw signal.reason;
        }
        throw toFailure(run);
      } catch (error) {
        throw error instanceof UsageError ? ApplicationFailure.nonRetryable(error.message, error.name) : error;
      } finally {
        clearInterval(heartbeats);
      }
    },
  };
}

/** Gatework has already retried and repaired what it could, so only an unfinished run is worth another attempt. */
function toFailure({ id, status, reason, steps }: RunView): ApplicationFailure {
  const why = reason ?? Object.values(steps).find((step) => step.reason)?.reason;
  return ApplicationFailure.create({
    message: `The Gatework run ${id} ended as ${status}${why ? `: ${why}` : '.'}`,
    type: status,
    nonRetryable: ['failed', 'waiting', 'over_budget', 'cancelled'].includes(status),
    details: [id],
  });
}
