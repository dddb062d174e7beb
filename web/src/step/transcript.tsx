import { Bot, MessagesSquare, User, Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { isObject, toText } from '../../../src/core/json.ts';
import { useApi } from '../api/queries.ts';
import type { Conversation, StepRef, StepView } from '../api/types.ts';
import { Disclosure, FewAtATime, TextBlock } from '../ui/blocks.tsx';
import { count } from '../ui/format.ts';
import { useChoices } from '../ui/hooks.ts';
import { Empty, Loaded } from '../ui/states.tsx';
import { StatusIcon } from '../ui/status.tsx';

const KIND_NAMES = { agent: 'Agent', delegate: 'Delegate', reviewer: 'Reviewer' };

type Turn = Conversation['turns'][number];

export function Transcript({
  run,
  step,
  delegations,
}: StepRef & { delegations: NonNullable<StepView['delegations']> }): ReactNode {
  const [{ delegation: wanted }] = useChoices();
  const query = useApi('getTranscript', { run, step });
  function renderOne(conversation: Conversation, at: number): ReactNode {
    const { kind, agent, delegation, attempt, turns } = conversation;
    const task = delegations.find(({ id }) => id === delegation);
    const summary = (
      <>
        {task && <StatusIcon status={task.status} />}
        <strong>{agent}</strong>
        <span className="tag">{KIND_NAMES[kind]}</span>
        <span className="muted clipped grow">{task?.description ?? (attempt > 1 && `Attempt ${attempt}`)}</span>
        <span className="muted small nowrap">{count(turns.length, 'turn')}</span>
      </>
    );
    return (
      <Disclosure key={at} summary={summary} startsOpen={wanted ? delegation === wanted : kind === 'agent'}>
        {task?.reason && <p className="muted">{task.reason}</p>}
        <Turns conversation={conversation} />
      </Disclosure>
    );
  }
  return (
    <Loaded query={query}>
      {({ conversations }) =>
        conversations.length === 0 ? (
          <Empty icon={MessagesSquare} title="Nothing has been said yet" />
        ) : (
          <div className="stack tight">
            <p className="muted small">A transcript holds drafts that no gate has passed.</p>
            {conversations.map(renderOne)}
          </div>
        )
      }
    </Loaded>
  );
}

function Turns({ conversation: { agent, turns, isFromLog } }: { conversation: Conversation }): ReactNode {
  return (
    <>
      {isFromLog && (
        <p className="muted small">This is retold from the log, which lacks what was said between tool calls.</p>
      )}
      <FewAtATime items={turns} atOnce={100}>
        {({ role, text, toolCalls }, at) => (
          <div key={at} className="turn stack tight" data-role={role}>
            {text && (
              <div>
                <p className="row muted small speaker">
                  {role === 'user' ? <User /> : <Bot />}
                  {role === 'user' ? 'Prompt' : agent}
                </p>
                <TextBlock value={text} />
              </div>
            )}
            {toolCalls.map((call) => (
              <ToolCall key={call.id} call={call} />
            ))}
          </div>
        )}
      </FewAtATime>
    </>
  );
}

function ToolCall({ call: { tool, arguments: input, result } }: { call: Turn['toolCalls'][number] }): ReactNode {
  const fields = isObject(input) ? Object.entries(input) : [['input', input] as const];
  const summary = (
    <>
      <Wrench className="muted" />
      <strong>{tool}</strong>
      <span className="mono muted clipped grow">{toText(fields[0]?.[1]).slice(0, 200)}</span>
      <StatusIcon status={result ? (result.isError ? 'failed' : 'passed') : 'pending'} />
    </>
  );
  return (
    <Disclosure summary={summary}>
      {[...fields, ...(result ? [[result.isError ? 'It failed' : 'It returned', result.text] as const] : [])].map(
        ([name, value]) => (
          <div key={name}>
            <p className="muted small speaker">{name}</p>
            <TextBlock value={value} isCode />
          </div>
        ),
      )}
    </Disclosure>
  );
}
