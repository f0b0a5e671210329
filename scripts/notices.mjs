import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(licen[cs]e|copying|notice|third-?party)/i;

/** The licence of each package that one of these files, all of them shipped, comes from. */
export function noticesFor(files) {
  const folders = new Set(files.flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []));
  const notices = new Set([...folders].map(noticeOf).sort());
  return `# Third-party notices\n\nThis package holds code from the packages below.\n\n${[...notices].join('\n')}`;
}

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  if (!license) throw new Error(`${name} names no licence, so it cannot be bundled.`);
  const texts = readdirSync(folder)
    .filter((file) => NOTICE_FILE.test(file))
    .map((file) => `\`\`\`\`text\n${readFileSync(join(folder, file), 'utf8').trim()}\n\`\`\`\`\n`);
  const by = author ? ` By ${author.name ?? author}.` : '';
  const body = texts.join('\n') || `The package has no licence file; its manifest names the ${license} licence.${by}\n`;
  return `## ${name} ${version} (${license})\n\n${body}`;
}
