import { useMutation } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { download } from '../api/client.ts';
import type { Action, Input } from '../api/types.ts';
import { Dialog } from './dialog.tsx';
import { Refusal } from './states.tsx';

interface Props<Name extends Action> {
  action: Name;
  input: Input<Name>;
  label: string;
  isIconOnly?: boolean;
}

export function DownloadButton<Name extends Action>({ action, input, label, isIconOnly }: Props<Name>): ReactNode {
  const saving = useMutation({ mutationFn: () => download(action, input) });
  return (
    <>
      <button
        type="button"
        className={isIconOnly ? 'button quiet square' : 'button'}
        aria-label={isIconOnly ? label : undefined}
        disabled={saving.isPending}
        onClick={() => saving.mutate()}
      >
        <Download />
        {!isIconOnly && label}
      </button>
      {saving.error && (
        <Dialog title="The download failed" onClose={saving.reset}>
          <Refusal error={saving.error} />
        </Dialog>
      )}
    </>
  );
}
