import type { ReactNode } from 'react';
import { isObject } from '../../../src/core/json.ts';
import { TextBlock } from '../ui/blocks.tsx';
import { type Closable, Dialog } from '../ui/dialog.tsx';
import { DownloadButton } from '../ui/download-button.tsx';
import type { Entry } from './use-log.ts';

export function EventDialog({ run, entry: { stored }, onClose }: Closable & { run: string; entry: Entry }): ReactNode {
  // An event has only the start of a long text, with the hash of the whole.
  const wholes = [['text', stored], ...Object.entries(stored)].flatMap(([name, part]) =>
    isObject(part) && typeof part.blob === 'string' ? { name, hash: part.blob } : [],
  );
  return (
    <Dialog title={`Event ${stored.seq}: ${stored.type}`} isWide onClose={onClose}>
      <TextBlock value={stored} />
      {wholes.map(({ name, hash }) => (
        <div key={String(name)} className="row end">
          <DownloadButton action="downloadText" input={{ run, hash }} label={`The whole ${name}`} />
        </div>
      ))}
    </Dialog>
  );
}
