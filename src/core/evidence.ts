/** How close to the facts a source is: a document or tool data, a fetched page, or a search snippet. */
export type Tier = 'primary' | 'page' | 'snippet';

export const PROMPT_LABEL = 'the prompt of';

/** Marks model text that is the name of a file, which any listing shows. */
export const NAME_LABEL = 'a file name';

export interface Origin {
  /** For a finding: a path, a URL, `input company`, `step fetch`. */
  label: string;
  url?: string | undefined;
  /** For model text that went into a file: the file's name. */
  file?: string | undefined;
  /** And its whole path. */
  path?: string | undefined;
  tool?: string | undefined;
  arguments?: string | undefined;
  /** For what a delegate's command or server returned, which may hold its unchecked words: that delegation. */
  delegation?: string | undefined;
  /** When it was come by, as an ISO time. */
  at?: string | undefined;
}

/**
 * A text that a step came by. The facts gate trusts each kind differently:
 * - `source` came from outside the models, and counts whole.
 * - `computed` came from a command or a tool, which may only be repeating a model. What it repeats does not count.
 * - `model` is what a model wrote. It never counts, and is kept to recognise those repeats.
 */
export interface Evidence {
  kind: 'source' | 'computed' | 'model';
  origin: Origin;
  text: string;
  /** By default `primary`. */
  tier?: Tier | undefined;
  /** For `computed` text that an earlier step produced: that step's name. */
  madeBy?: string | undefined;
  /**
   * For a `source`: the only model text that could be in it, such as the query in a page's address.
   * For a command's output: the command.
   */
  mayRepeat?: string | undefined;
}

/** Evidence as the facts gate takes it. */
export interface Source {
  origin: Origin;
  tier: Tier;
  text: string;
  /** What models had written before this text was made, and so may have put into it. */
  echoes: Echo[];
}

/** The start of a list of model texts. Sources share the list, since each came after a little more of it. */
export interface Echo {
  texts: string[];
  count: number;
}

/** What one step, or one instance of a step, came by, in the order in which it came. */
export interface Trail {
  step: string;
  evidence: Evidence[];
}

const SWEEP =
  /(?:^|[\s"'=(])(?:\.\/|[\w-]+\/)*\*|\b(?:find|rg|make|npm|git|tar|zip|walk|listdir|readdir\w*|glob)\b|\bgrep -\w*[rR]/;

/**
 * The model text of one trail, in the order in which it could have reached a command. An agent may draft a report and
 * then work its figures out. The draft is out of reach until some command or script names it, or sweeps up files.
 */
class Reach {
  readonly texts: string[] = [];
  readonly #code: string[] = [];
  /** Those that are still out of reach, by the start of their file's name. */
  readonly #drafts = new Map<string, string[]>();
  #isSwept = false;

  add({ origin: { file = '', label }, text }: Evidence): void {
    if (/\.(?:md|txt|html?)$/i.test(file)) {
      const name = file.replace(/\.\w+$/, '.');
      const drafts = this.#drafts.get(name);
      if (drafts) drafts.push(text);
      else if (this.#isSwept || this.#code.some((code) => code.includes(name))) this.texts.push(text);
      else this.#drafts.set(name, [text]);
      return;
    }
    this.texts.push(text);
    if (label === NAME_LABEL || this.#isSwept) return;
    this.#code.push(text);
    this.#isSwept = SWEEP.test(text.replace(/(?<=[\d)]) \* (?=[\w($])/g, ''));
    for (const [name, drafts] of this.#drafts) {
      if (!this.#isSwept && !text.includes(name)) continue;
      this.texts.push(...drafts);
      this.#drafts.delete(name);
    }
  }
}

/** Each distinct text once, with the model text that could have reached it. Trails must come ancestors first. */
export function listSources(trails: Trail[], isAncestor: (ancestor: string, of: string) => boolean): Source[] {
  const inherited = new Map<string, string[]>();
  const inheritedBy = (step: string): string[] => {
    const texts =
      inherited.get(step) ??
      trails
        .filter((trail) => isAncestor(trail.step, step))
        .flatMap(({ evidence }) => evidence.flatMap(({ kind, text }) => (kind === 'model' ? text : [])));
    inherited.set(step, texts);
    return texts;
  };
  const countTexts = (echoes: Echo[]): number => echoes.reduce((sum, { count }) => sum + count, 0);

  const byText = new Map<string, Source>();
  for (const { step, evidence } of trails) {
    const reach = new Reach();
    for (const one of evidence) {
      const { kind, origin, text, tier = 'primary', madeBy, mayRepeat } = one;
      if (kind === 'model') {
        reach.add(one);
        continue;
      }
      const own = kind === 'computed' && !madeBy ? reach.texts : [mayRepeat || []].flat();
      const earlier = kind === 'computed' ? inheritedBy(madeBy ?? step) : [];
      const echoes = [earlier, own].flatMap((texts) => (texts.length > 0 ? { texts, count: texts.length } : []));
      const key = origin.url ? `${origin.url} ${text}` : text;
      const known = byText.get(key);
      const isBetter =
        !known ||
        countTexts(echoes) < countTexts(known.echoes) ||
        (known.tier === 'snippet' && tier !== 'snippet' && echoes.length === 0);
      if (isBetter) byText.set(key, { origin, tier, text, echoes });
    }
  }
  return [...byText.values()];
}
