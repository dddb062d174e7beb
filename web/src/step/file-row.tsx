import { useQuery } from '@tanstack/react-query';
import { FileText } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { readFileText, useWholeList } from '../api/queries.ts';
import type { Input, Output, StepRef } from '../api/types.ts';
import { FewAtATime, Section, TextBlock } from '../ui/blocks.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { DownloadButton } from '../ui/download-button.tsx';
import { formatBytes } from '../ui/format.ts';
import { Loaded } from '../ui/states.tsx';

const LARGEST_SHOWN = 2_000_000;

interface Props {
  run: string;
  step?: string;
  file: Output<'listArtifacts'>['files'][number];
}

export function FileRow({ run, step, file: { path, size, hash } }: Props): ReactNode {
  const [isOpen, setIsOpen] = useState(false);
  const input = { run, step, path };
  return (
    <div className="list-row row file-row">
      <FileText className="muted" />
      <button type="button" className="clipped grow" onClick={() => setIsOpen(true)}>
        {path}
      </button>
      <span className="muted small">{formatBytes(size)}</span>
      <DownloadButton action="downloadArtifact" input={input} label={`Download ${path}`} isIconOnly />
      {isOpen && (
        <Dialog title={path} isWide onClose={() => setIsOpen(false)}>
          {size > LARGEST_SHOWN ? (
            <p className="muted">It is too large to show. Download it to see it.</p>
          ) : (
            <Preview input={input} hash={hash} />
          )}
        </Dialog>
      )}
    </div>
  );
}

/** As text whatever it is, so that an HTML or SVG file runs nothing. */
function Preview({ input, hash }: { input: Input<'downloadArtifact'>; hash: string }): ReactNode {
  const query = useQuery({ queryKey: ['file', hash], queryFn: () => readFileText(input), staleTime: 'static' });
  return <Loaded query={query}>{(text) => <TextBlock value={text} isCode />}</Loaded>;
}

export function StepFiles({ run, step }: StepRef): ReactNode {
  const query = useWholeList('listArtifacts', { run, step, limit: 5000 }, (page) => page.files);
  return (
    <Loaded query={query}>
      {(files) =>
        files.length > 0 && (
          <Section title="Files">
            <div className="boxed">
              <FewAtATime items={files}>
                {(file) => <FileRow key={file.path} run={run} step={step} file={file} />}
              </FewAtATime>
            </div>
          </Section>
        )
      }
    </Loaded>
  );
}
