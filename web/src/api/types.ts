import type { Api } from '../../../src/api/actions.ts';

export type Action = keyof Api;
export type Input<Name extends Action> = Api[Name]['input'];
export type Output<Name extends Action> = Api[Name]['output'];

export type RunSummary = Output<'listRuns'>['runs'][number];
export type RunGraph = Output<'getGraph'>;
export type GraphNode = RunGraph['nodes'][number];
export type StepView = Output<'getStep'>;
export type MarkedDocument = Output<'getClaims'>['documents'][number];
export type ClaimView = MarkedDocument['claims'][number];
export type Passage = Output<'getPassage'>;
export type PublicEvent = Output<'listEvents'>['events'][number];
export type Conversation = Output<'getTranscript'>['conversations'][number];
export type WorkflowView = Output<'listWorkflows'>['workflows'][number];

/** A step, or an instance, of a run. */
export interface StepRef {
  run: string;
  step: string;
}
