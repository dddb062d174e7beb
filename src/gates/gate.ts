import type { GivenRuling, Verdict } from '../core/run.ts';
import type { Format } from '../documents/document.ts';
import type { Pass } from '../gateway/pass.ts';

/** What a gate decides. A gate that cannot decide throws, and has not passed. */
export type Decision = Omit<Verdict, 'gate' | 'passed' | 'broken'> & {
  /** For the log alone. */ rulings?: GivenRuling[];
};

/** A text under review: the output, or a file that the step wrote. */
export interface Document {
  /** `output`, or the file's path. */
  name: string;
  format: Format;
  text: string;
  /** The file as the step found it. What was already there is not this step's claim. */
  before?: string | undefined;
}

/** A step's work as the judges see it. */
export interface Work {
  /** What the agent was asked to do. */
  task: string;
  documents: Document[];
  /** Written files that are not text, or are too large to read. */
  unreadable: string[];
}

/** What the judges of a step's siblings are shown too. */
export interface Alike {
  /** How their tasks start. */
  task: string;
  /** Their sources, or the starts of them. */
  evidence: string[];
}

export interface Judge {
  model: string;
  pass: Pass;
  alike?: Alike | undefined;
}

/** Puts one question to a judge under the gate's time limit, and again if it breaks. */
export type Consult = <T>(ask: (judge: Judge) => Promise<T>) => Promise<T>;
