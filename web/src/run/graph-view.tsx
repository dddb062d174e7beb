import '@xyflow/react/base.css';
import { Panel, ReactFlow, ReactFlowProvider, useReactFlow, type Viewport } from '@xyflow/react';
import { Maximize, Minus, Plus } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useMemo, useRef, useState } from 'react';
import type { RunGraph } from '../api/types.ts';
import { useChoices, useIsPhone } from '../ui/hooks.ts';
import { FindStep } from './find-step.tsx';
import { findWindow, frameGraph, isInView, MIN_ZOOM } from './graph-window.ts';
import { dropImplied, layOut, type Size } from './layout.ts';
import { StepCard } from './step-card.tsx';
import { type Scene, useGraphElements } from './use-graph-elements.ts';

const NODE_TYPES = { step: StepCard };
/** With more steps than this, the eye needs help to find one. */
const MOST_AT_A_GLANCE = 20;

export function GraphView({ run }: { run: RunGraph }): ReactNode {
  const canvas = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState<Size>();
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setSize(entry?.contentRect));
    observer.observe(canvas.current as Element);
    return () => observer.disconnect();
  }, []);
  const isDownward = useIsPhone();
  const [{ step: chosen }] = useChoices();
  const selected = run.nodes.find(({ id }) => id === chosen)?.of ?? chosen;
  // As text, so that the graph is laid out again only when its shape changes, and not with each status.
  const shapeText = useMemo(
    () => JSON.stringify(run.nodes.filter(({ of }) => !of).map(({ id, needs }) => [id, needs])),
    [run.nodes],
  );
  const shape = useMemo(() => dropImplied(JSON.parse(shapeText)), [shapeText]);
  const layout = useMemo(() => layOut(shape, isDownward), [shape, isDownward]);
  return (
    <div ref={canvas} className="graph">
      {run.nodes.length > MOST_AT_A_GLANCE && <FindStep nodes={run.nodes} />}
      {size && (
        <ReactFlowProvider>
          <Flow scene={{ run, shape, layout, isDownward, selected }} size={size} />
        </ReactFlowProvider>
      )}
    </div>
  );
}

function Flow({ scene, size }: { scene: Scene; size: Size }): ReactNode {
  const { run, layout, selected } = scene;
  const flow = useReactFlow();
  const [first] = useState(() => frameGraph(layout, size, selected));
  const [window, setWindow] = useState(() => findWindow(layout.card, first, size));
  const elements = useGraphElements(scene, window);
  function moveWindow(viewport: Viewport): void {
    const next = findWindow(layout.card, viewport, size);
    setWindow((last) => (String(last) === String(next) ? last : next));
  }

  // The view is fitted again as things change, until the person moves it. Then it moves only to show a chosen step.
  const camera = useRef({ isMoved: false, focus: selected });
  function frame(focus = camera.current.focus): void {
    camera.current = { isMoved: false, focus };
    const viewport = frameGraph(layout, size, focus);
    moveWindow(viewport);
    void flow.setViewport(viewport);
  }
  function reveal(id: string): void {
    if (!isInView(layout, flow.getViewport(), size, id)) frame(id);
  }
  function noteMove(): void {
    camera.current.isMoved = true;
  }
  const adjust = useEffectEvent(() => {
    if (!camera.current.isMoved) return frame(selected);
    moveWindow(flow.getViewport());
    if (selected) reveal(selected);
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: these are the changes that call for it.
  useEffect(() => adjust(), [layout, size.width, size.height, selected]);
  const tools = [
    { label: 'Zoom out', Icon: Minus, act: () => flow.zoomOut().then(noteMove) },
    { label: 'Zoom in', Icon: Plus, act: () => flow.zoomIn().then(noteMove) },
    { label: 'Fit to the window', Icon: Maximize, act: () => frame() },
  ];

  return (
    <ReactFlow
      {...elements}
      nodeTypes={NODE_TYPES}
      defaultViewport={first}
      minZoom={MIN_ZOOM}
      maxZoom={1.5}
      nodesDraggable={false}
      nodesConnectable={false}
      nodesFocusable={false}
      edgesFocusable={false}
      elementsSelectable={false}
      panActivationKeyCode={null}
      disableKeyboardA11y
      panOnScroll
      onMove={(event) => event && noteMove()}
      onFocus={({ target }) => {
        const id = target.matches('.step-card:focus-visible') && target.closest<HTMLElement>('[data-id]')?.dataset.id;
        if (id) reveal(id);
      }}
      onViewportChange={moveWindow}
    >
      <Panel position="bottom-left" className="row graph-tools">
        {tools.map(({ label, Icon, act }) => (
          <button key={label} type="button" className="button quiet square" aria-label={label} onClick={act}>
            <Icon />
          </button>
        ))}
        {run.criticalPath.length > 1 && <span className="critical-key muted small">Critical path</span>}
      </Panel>
    </ReactFlow>
  );
}
