import stringWidth from 'fast-string-width';

/** Lines with the cells padded into columns. The columns listed in `right` are aligned right. */
export function alignColumns(rows: string[][], right: number[] = []): string[] {
  const widths: number[] = [];
  const measured = rows.map((row) => row.map((cell) => stringWidth(cell)));
  for (const row of measured) {
    for (const [column, width] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, width);
  }
  return rows.map((row, at) =>
    row
      .map((cell, column) => {
        const padding = ' '.repeat((widths[column] ?? 0) - (measured[at]?.[column] ?? 0));
        return right.includes(column) ? padding + cell : cell + padding;
      })
      .join('  ')
      .trimEnd(),
  );
}
