import { Search } from 'lucide-react';
import { type ReactNode, useId, useState } from 'react';
import type { GraphNode } from '../api/types.ts';
import { useChoices } from '../ui/hooks.ts';

const MOST_SUGGESTED = 20;

/** Enter opens the step of that name, or else the first whose name has the text in it. */
export function FindStep({ nodes }: { nodes: GraphNode[] }): ReactNode {
  const [, choose] = useChoices();
  const [typed, setTyped] = useState('');
  const listId = useId();
  const wanted = typed.trim().toLowerCase();
  const found = wanted ? nodes.filter(({ id }) => id.toLowerCase().includes(wanted)) : [];
  return (
    <form
      className="search find-step"
      onSubmit={(event) => {
        event.preventDefault();
        const node = found.find(({ id }) => id === typed.trim()) ?? found[0];
        if (node) choose({ step: node.id });
      }}
    >
      <Search />
      <input
        aria-label="Find a step"
        placeholder="Find a step"
        aria-invalid={wanted !== '' && found.length === 0}
        autoComplete="off"
        list={listId}
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
      />
      <datalist id={listId}>
        {found.slice(0, MOST_SUGGESTED).map(({ id }) => (
          <option key={id} value={id} />
        ))}
      </datalist>
    </form>
  );
}
