import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { call } from '../api/client.ts';
import { readFileText } from '../api/queries.ts';
import type { GraphNode, StepRef } from '../api/types.ts';
import { FewAtATime } from '../ui/blocks.tsx';
import { Choice } from '../ui/choice.tsx';
import { Loaded, Refusal } from '../ui/states.tsx';

/** Each is a request of its own. */
const MOST_STEPS = 50;

/** New text for a file, `null` to leave it out, or nothing to keep it. */
export type Edit = string | null | undefined;

interface Props {
  run: string;
  /** Nearest first. */
  steps: GraphNode[];
  onEdit(path: string, edit: Edit): void;
}

export function FileEditors({ run, steps, onEdit }: Props): ReactNode {
  const ids = steps.slice(0, MOST_STEPS).map(({ id }) => id);
  const query = useQuery({
    queryKey: ['writers', run, ids],
    gcTime: 0,
    async queryFn() {
      const views = await Promise.all(ids.map(async (step) => ({ step, ...(await call('getStep', { run, step })) })));
      // Of two steps that wrote a file, the one that ended later has the text that stands.
      views.sort((a, b) => (a.endedAt ?? '').localeCompare(b.endedAt ?? ''));
      return [...new Map(views.flatMap(({ step, files }) => files.map((path) => [path, step] as const)))].reverse();
    },
  });
  return (
    <Loaded query={query}>
      {(files) => (
        <FewAtATime items={files}>
          {([path, step]) => (
            <FileEditor key={path} run={run} step={step} path={path} onEdit={(edit) => onEdit(path, edit)} />
          )}
        </FewAtATime>
      )}
    </Loaded>
  );
}

function FileEditor({ onEdit, ...file }: StepRef & { path: string; onEdit(edit: Edit): void }): ReactNode {
  const [fate, setFate] = useState('keep');
  const { mutate: load, data: stored, error } = useMutation({ mutationFn: () => readFileText(file) });
  function edit(typed: string): void {
    // A text area has only line feeds.
    const text = stored?.includes('\r\n') ? typed.replaceAll('\n', '\r\n') : typed;
    onEdit(text === stored ? undefined : text);
  }
  return (
    <div className="stack tight">
      <div className="row">
        <strong className="clipped grow">{file.path}</strong>
        <Choice
          label={`What to do with ${file.path}`}
          value={fate}
          options={[
            ['keep', 'Keep'],
            ['edit', 'Edit'],
            ['drop', 'Leave out'],
          ]}
          onChange={(chosen) => {
            setFate(chosen);
            onEdit(chosen === 'drop' ? null : undefined);
            if (chosen === 'edit') load();
          }}
        />
      </div>
      {fate === 'edit' && <Refusal error={error} />}
      {fate === 'edit' && stored !== undefined && (
        <textarea
          className="mono"
          rows={8}
          aria-label={`Text of ${file.path}`}
          defaultValue={stored}
          onChange={({ target }) => edit(target.value)}
        />
      )}
    </div>
  );
}
