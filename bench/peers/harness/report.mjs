const HEADINGS = {
  wallMs: 'Wall, ms',
  cpuMs: 'CPU, ms',
  peakMb: 'Peak, MB',
  firstCallMs: 'To first call, ms',
  addedMs: 'Added to a step, ms',
  overPath: 'Over critical path',
  callCpuMs: 'CPU a call, ms',
  stepMs: 'A step, ms',
  inputUsd: 'Input, $',
};

function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

const format = (number) => (number >= 100 ? number.toFixed(0) : number.toPrecision(3));

/** `trials` has each side's figures, round by round. A target with several peers is held against the best of them. */
export function describeRow({ title, targets }, trials) {
  const listFigures = (side, metric) => trials[side].map((trial) => trial[metric]);
  const medianOf = (side, metric) => median(listFigures(side, metric));
  const sides = Object.keys(trials);
  const metrics = Object.keys(HEADINGS).filter((metric) => metric in trials[sides[0]][0]);
  const describeCell = (side, metric) => {
    const figures = listFigures(side, metric);
    return `${format(median(figures))} (${format(Math.min(...figures))}–${format(Math.max(...figures))})`;
  };
  const table = [
    ['', ...metrics.map((metric) => HEADINGS[metric])],
    ...sides.map((side) => [side, ...metrics.map((metric) => describeCell(side, metric))]),
  ];
  const widths = table[0].map((_, column) => Math.max(...table.map((cells) => cells[column].length)));
  const lines = table.map((cells) => cells.map((cell, column) => cell.padEnd(widths[column])).join('   '));

  const verdicts = targets.flatMap(({ side = 'gatework', metric, against = [], most }) => {
    if (![side, ...against].every((name) => name in trials)) return [];
    const [best] = against.toSorted((a, b) => medianOf(a, metric) - medianOf(b, metric));
    const ratio = medianOf(side, metric) / (best ? medianOf(best, metric) : 1);
    const comparison = `${side} ${ratio.toFixed(3)}${best ? ` × ${best}` : ''}`;
    return `${ratio <= most ? 'met   ' : 'MISSED'} ${HEADINGS[metric]}: ${comparison}; the target is ${format(most)} or less`;
  });
  return [title, ...[...lines, ...verdicts].map((line) => `  ${line.trimEnd()}`), ''].join('\n');
}
