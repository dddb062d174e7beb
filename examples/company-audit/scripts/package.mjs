// Lays out what was signed off. It adds no statement of its own, since no gate or person would see one.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';

const { company, verdict, findings, approach } = JSON.parse(readFileSync('audit.json', 'utf8'));
const brief = `# Call brief: ${company}

**${verdict.decision}.** ${verdict.reason}

Approach: ${approach.role}

> ${approach.opening}

## Know

${findings.map(({ finding, source }) => `- ${finding} (${source})`).join('\n')}

## Ask

${approach.questions.map((question) => `- ${question}`).join('\n')}
`;

const notes = readdirSync('research', { withFileTypes: true }).filter((entry) => entry.isFile());
const copied = ['report.md', 'business-case.md', 'audit.json', ...notes.map(({ name }) => `research/${name}`)];
for (const file of copied) cpSync(file, `deliverables/${file}`);
writeFileSync('deliverables/call-brief.md', brief);

const files = [...copied, 'call-brief.md'].sort();
const hashOf = (file) =>
  createHash('sha256')
    .update(readFileSync(`deliverables/${file}`))
    .digest('hex');
writeFileSync('deliverables/SHA256SUMS', files.map((file) => `${hashOf(file)}  ${file}\n`).join(''));
execFileSync('tar', ['-czf', 'deliverables.tar.gz', 'deliverables']);
console.log(`Packed ${files.length} files in deliverables.tar.gz.`);
