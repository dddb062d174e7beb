import { Files } from 'lucide-react';
import type { ReactNode } from 'react';
import { useWholeList } from '../api/queries.ts';
import type { RunGraph } from '../api/types.ts';
import { FileRow } from '../step/file-row.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';

export function ArtifactsView({ run: { id } }: { run: RunGraph }): ReactNode {
  const query = useWholeList('listArtifacts', { run: id, limit: 5000 }, (page) => page.files);
  return (
    <Loaded query={query}>
      {(files) =>
        files.length === 0 ? (
          <Empty icon={Files} title="No file has passed">
            A step’s files appear here once it has got through its gates.
          </Empty>
        ) : (
          <VirtualList label="Artifacts" items={files} rowHeight={44} keyOf={({ path }) => path}>
            {(file) => <FileRow run={id} file={file} />}
          </VirtualList>
        )
      }
    </Loaded>
  );
}
