import { ExternalLink, FileText, Globe } from 'lucide-react';
import type { ReactNode } from 'react';
import { type CitationGroup, formatReference } from '../../../src/core/citations.ts';
import { DownloadButton } from '../ui/download-button.tsx';
import { isWebAddress } from '../ui/links.ts';
import { CitedPassage } from './cited-passage.tsx';

const TIER_LABELS = { primary: 'Primary', page: 'Fetched page', snippet: 'Search snippet' };

export function CitationCard({ run, group }: { run: string; group: CitationGroup }): ReactNode {
  const { hash, origin, tier, references } = group;
  return (
    <figure className="passage">
      <figcaption className="row">
        {origin.url ? <Globe className="muted" /> : <FileText className="muted" />}
        <strong className="clipped" title={origin.file ?? origin.url ?? origin.label}>
          {origin.label}
        </strong>
        <span className="tag">{TIER_LABELS[tier]}</span>
        <span className="grow" />
        {isWebAddress(origin.url) && (
          <a
            className="button quiet square"
            href={origin.url}
            target="_blank"
            rel="noopener noreferrer"
            aria-label="Open the page"
          >
            <ExternalLink />
          </a>
        )}
        <DownloadButton action="downloadText" input={{ run, hash }} label="Download the whole source" isIconOnly />
      </figcaption>
      {references.length > 0 && (
        <ul className="references">
          {references.map((reference) => (
            <li key={formatReference(reference)}>
              <strong>{reference.figure}</strong> <span className="muted">{reference.address}</span>
            </li>
          ))}
        </ul>
      )}
      <CitedPassage run={run} group={group} />
    </figure>
  );
}
