import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { address, taskQueue } from './settings.ts';
import { briefInvestor } from './workflows.ts';

const [report = 'filings/annual-report.md', budget = '1'] = process.argv.slice(2);

const connection = await Connection.connect({ address });
try {
  const brief = await new Client({ connection }).workflow.execute(briefInvestor, {
    taskQueue,
    workflowId: `brief-${randomUUID()}`,
    args: [{ report: resolve(report), budget: Number(budget) }],
  });
  console.log(brief);
} finally {
  await connection.close();
}
