// Generates claims with random figures. One of a plausible subject can be true by chance, which is rare.
import { readFile } from 'node:fs/promises';
import { basename, extname } from 'node:path';
import { extractText } from 'unpdf';

const YEAR_PATTERN = /(?<!\d)(?:19|20)\d\d(?!\d)/g;
const START_LENGTH = 20_000;

/** `absent` templates have subjects that no annual report has. `plausible` ones have subjects that many have. */
const TEMPLATES = {
  percentage: {
    absent: [
      'In {year}, {figure} of employees cycled to work.',
      'Sales of llama wool rose {figure} in {year}.',
      'The lighthouse restoration division had a margin of {figure} in {year}.',
      'Attendance at the company choir fell by {figure} in {year}.',
      'Antarctica accounted for {figure} of revenue in {year}.',
      'Vegetarian meals made up {figure} of cafeteria orders in {year}.',
      'The yield of the rooftop vineyard increased {figure} during {year}.',
      'In {year}, {figure} of customers paid by postal order.',
    ],
    plausible: [
      'Revenue grew {figure} in {year}.',
      'The effective tax rate was {figure} in {year}.',
      'Gross margin was {figure} in {year}.',
      'Research and development expenses increased {figure} in {year}.',
      'In {year}, international sales were {figure} of total revenue.',
      'Operating income decreased by {figure} in {year}.',
      'The largest customer accounted for {figure} of net sales in {year}.',
      'Employee turnover was {figure} in {year}.',
      'Selling, general and administrative expenses were {figure} of revenue in {year}.',
      'Cash provided by operating activities rose {figure} during {year}.',
    ],
  },
  amount: {
    absent: [
      'The company spent {figure} on submarine maintenance in {year}.',
      'Revenue from circus tickets was {figure} in {year}.',
      'In {year}, the company paid {figure} for a medieval castle.',
      'Losses from meteorite damage totaled {figure} in {year}.',
      'The beekeeping segment earned {figure} in {year}.',
      'Sponsorship of chess tournaments cost {figure} during {year}.',
    ],
    plausible: [
      'Net income was {figure} in {year}.',
      'Capital expenditures totaled {figure} in {year}.',
      'The company repurchased {figure} of its common stock in {year}.',
      'Advertising costs were {figure} in {year}.',
      'Interest expense was {figure} in {year}.',
      'At the end of {year}, goodwill was {figure}.',
      'Restructuring charges were {figure} in {year}.',
      'Inventories stood at {figure} at the end of {year}.',
    ],
  },
  count: {
    absent: [
      'The company owned {figure} racehorses in {year}.',
      'In {year}, the company planted {figure} olive trees.',
      'The company operated {figure} hot-air balloons at the end of {year}.',
      'Staff adopted {figure} penguins during {year}.',
      'The company museum acquired {figure} fossils in {year}.',
    ],
    plausible: [
      'The company operated {figure} facilities in {year}.',
      'The company was granted {figure} patents in {year}.',
      'In {year}, the company sold its products in {figure} countries.',
      'The company had {figure} subsidiaries at the end of {year}.',
      'There were {figure} lawsuits pending against the company in {year}.',
      'Restructuring eliminated {figure} positions in {year}.',
    ],
  },
};

const formatTenths = (tenths) => (tenths / 10).toFixed(1);

const FIGURE_GENERATORS = [
  { type: 'percentage', generateFigure: (random) => `${random.nextInteger(2, 98)}%` },
  { type: 'percentage', generateFigure: (random) => `${formatTenths(random.nextInteger(11, 599))}%` },
  {
    type: 'amount',
    generateFigure: (random) =>
      random.pickItem([
        `$${random.nextInteger(2, 999)} million`,
        `$${formatTenths(random.nextInteger(11, 999))} million`,
        `$${formatTenths(random.nextInteger(11, 199))} billion`,
      ]),
  },
  { type: 'count', generateFigure: (random) => random.nextInteger(11, random.pickItem([99, 999])) },
];

/** Returns `count` distinct sentences, spread evenly over the figure generators and the two kinds of subject. */
export function generateInventedClaims(year, count, random) {
  const claims = new Set();
  while (claims.size < count) {
    const { type, generateFigure } = FIGURE_GENERATORS[claims.size % FIGURE_GENERATORS.length];
    const subjectKind = Math.floor(claims.size / FIGURE_GENERATORS.length) % 2 === 0 ? 'absent' : 'plausible';
    const template = random.pickItem(TEMPLATES[type][subjectKind]);
    claims.add(template.replace('{year}', year).replace('{figure}', () => generateFigure(random)));
  }
  return random.shuffleItems([...claims]);
}

/** Returns the most frequent year in the filing's name or, if the name has none, in the start of its text. */
export async function findFilingYear(path) {
  const years = basename(path).match(YEAR_PATTERN) ?? (await readFilingStart(path)).match(YEAR_PATTERN);
  if (!years) throw new Error(`${path} has no year in its name or at its start. Add the year to the file name.`);
  return [...Map.groupBy(years, String).values()].sort((a, b) => b.length - a.length)[0][0];
}

async function readFilingStart(path) {
  const bytes = await readFile(path);
  const isPdf = extname(path).toLowerCase() === '.pdf';
  const text = isPdf ? (await extractText(new Uint8Array(bytes), { mergePages: true })).text : bytes.toString();
  return text.slice(0, START_LENGTH);
}
