/**
 * A PDF of one line of text, or of a list of pages. A page is a list of lines, and a line is a text or the cells of a
 * table row.
 */
export function makePdf(content) {
  const pages = typeof content === 'string' ? [[content]] : content;
  const drawLine = (line, lineIndex) =>
    [line].flat().map((text, index) => {
      const x = index === 0 ? 40 : 200 + index * 80;
      return `BT /F1 12 Tf ${x} ${700 - lineIndex * 16} Td (${text.replace(/[()]/g, '\\$&')}) Tj ET`;
    });
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Kids [${pages.map((_, index) => `${4 + index * 2} 0 R`).join(' ')}] /Count ${pages.length} >>`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
    ...pages.flatMap((lines, index) => {
      const stream = lines.flatMap(drawLine).join('\n');
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents ${5 + index * 2} 0 R /Resources << /Font << /F1 3 0 R >> >> >>`,
        `<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`,
      ];
    }),
  ];
  const size = objects.length + 1;
  let pdf = '%PDF-1.4\n';
  const offsets = objects.map((object, at) => {
    const offset = pdf.length;
    pdf += `${at + 1} 0 obj\n${object}\nendobj\n`;
    return `${String(offset).padStart(10, '0')} 00000 n \n`;
  });
  return `${pdf}xref\n0 ${size}\n0000000000 65535 f \n${offsets.join('')}trailer\n<< /Size ${size} /Root 1 0 R >>\nstartxref\n${pdf.length}\n%%EOF\n`;
}
