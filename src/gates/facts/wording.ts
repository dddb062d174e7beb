import type { ExemptionReason } from '../../core/run.ts';
import { type Field, getFieldText, type Segment } from '../../documents/document.ts';
import type { Range } from '../../documents/span.ts';

/**
 * A sign in a statement's English wording that a number may be no claim of fact. It exempts nothing: it is a hint to the
 * judge, and with no judge it turns a finding into `unconfirmed`.
 */
export interface Wording {
  reason: ExemptionReason;
  /** False where the same words often introduce a fact. */
  isClear: boolean;
}

const REFERENCE_LEAD =
  /(?:\b(?:line|section|chapter|step|phase|stage|part|table|figure|fig\.|appendix|item|option|note|page|pp?\.|row|column|finding|risk|issue|slide|tier|level|task|priority|sprint|week|day|question|source)s?|§) ?(?:[\d.]+(?:[-–]|,? and |, | to ))*$/i;
const REFERENCE_LABEL =
  /(?:^|[ _-])(?:id|index|line|column|step|order|offset|page|rank|no\.?|#)(?:[ _-]?(?:number|start|end))?$|[a-z]Id$/i;
const NAME_LEAD = /\b(?:ISO|IEC|RFC|SOC|HTTP|WCAG|S&P|FTSE|Form|Fortune)[ -]$/;
const NAME = /^(?:\d+-[A-Z]\b|401\(k\)|24\/7|1:1)/;
const OPERATOR_LEAD = /(?:[*×÷^]|[\d)] ?\/|\b(?:multipl|divid)\w+ by|\btimes) ?\(?$/;
const OWN_ESTIMATE =
  /\b(?:we|I|our|my)\b[^.]{0,20}\b(?:estimat|assum|expect|project|forecast|guess|suggest|recommend|propos|rat(?:e|ing)\b|scor)|\bassum(?:e|ing|ption)|^(?:overall |final )?(?:score|rating|estimate)d?\b[^.]{0,30}:/i;
const ESTIMATE_LABEL =
  /estimat|assum|project(?:ed|ion)|propos|target|score|rating|confidence|weight|priority|effort|severity/i;
const ADVICE_HEADING = /recommend|next steps|action items|assumptions|estimate/i;
const IMPERATIVE =
  /(?:^|[,:] |\band )(?:list|give|write|keep|use|add|raise|lower|cut|set|limit|hire|publish|run|report|flag|consider|try|aim|allow|wait|spend|find|pick|name|return|(?:\w+ )+(?:must|should))\b(?!s\b)/i;
/** Between a marker and a number, these make the number a fact again. */
const FACT_MARKER =
  /\b(?:was|were|had|has|is|are|covers|which|who|that|why|the(?= $)|fell|rose|grew|lost|hit|\w{3,}ed)\b/;
const POSSIBLE_ESTIMATE = /\b(?:will|would|could|should|might|may|if|estimat\w+|expect\w*|plan\w*|suppose)\b|\?/i;
const POSSIBLE_EXAMPLE = /\b(?:e\.g\.|example|such as|say|input|test|sample|query|regular|standard|default)\b/i;

/** `range` is that of a number, a date or a quotation in `field`. `isBare` if it is a number with no unit and no scale. */
export function readWording(segment: Segment, field: Field, range: Range, isBare: boolean): Wording | undefined {
  const text = getFieldText(segment, field);
  const lead = text.slice(Math.max(0, range.start - field.from - 200), range.start - field.from);
  const rest = text.slice(range.start - field.from, range.end - field.from + 40);
  const isMarkedBy = (marker: RegExp): boolean => {
    const match = marker.exec(lead);
    return (
      match !== null &&
      !FACT_MARKER.test(lead.slice(match.index + match[0].length).replace(/^\w*(?: that)?(?: the)?/, ''))
    );
  };
  const clear = (reason: ExemptionReason): Wording => ({ reason, isClear: true });

  if (segment.language !== undefined && !['mermaid', 'csv'].includes(segment.language))
    return {
      reason: 'setting',
      isClear: !/\b(?:data|results?|figures|numbers|metrics)\b/i.test(segment.caption) && segment.language !== 'script',
    };
  if (
    isBare &&
    ((REFERENCE_LEAD.test(lead) &&
      !/^[\d,]+ (?:people|(?!\w*[iu]s\b|has\b|was\b|says\b|shows\b|waits\b)[a-z]+s)\b/.test(rest)) ||
      REFERENCE_LABEL.test(field.label))
  )
    return clear('reference');
  if (NAME.test(rest) || /(?:24\/|1:)$/.test(lead) || (isBare && NAME_LEAD.test(lead))) return clear('name');
  if (isBare && (OPERATOR_LEAD.test(lead) || /^\d+ ?[*×]/.test(rest))) return clear('constant');
  if (
    isMarkedBy(OWN_ESTIMATE) ||
    /^[^.]{0,30}\((?:\w+ )?(?:estimate|assum)/i.test(rest) ||
    ESTIMATE_LABEL.test(field.label)
  )
    return clear('estimate');
  if (isBare && lead.endsWith('`') && !/^[\d.]*,/.test(rest)) return clear('example');
  if (/(?<!the )\btop[ -]$/i.test(lead)) return clear('setting');
  if (isMarkedBy(IMPERATIVE)) return clear('setting');
  if (ADVICE_HEADING.test(segment.headings.at(-1) ?? ''))
    return { reason: 'estimate', isClear: !FACT_MARKER.test(lead) && !/[a-z]s $/.test(lead) };
  if (isBare && /\b(?:[A-Z]{2,}|top)[ -]$/.test(lead)) return { reason: 'name', isClear: false };
  const around = `${lead} ${text.slice(range.end - field.from)}`;
  if (POSSIBLE_EXAMPLE.test(around)) return { reason: 'example', isClear: false };
  return POSSIBLE_ESTIMATE.test(around) ? { reason: 'estimate', isClear: false } : undefined;
}
