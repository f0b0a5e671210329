import fc from 'fast-check';
import { marked } from 'marked';
import { expect, it } from 'vitest';
import { usageCells } from '../../../src/ui/report/format.ts';
import { layOut } from '../../../src/ui/report/html/graph.ts';
import { asText } from '../../../src/ui/report/markdown.ts';

const SEEDED = { seed: 10, numRuns: 100 };

it('lays out any graph so that a rail leads from each dependency, through no other section', () => {
  const graphs = fc.array(fc.array(fc.nat(), { maxLength: 3 }), { maxLength: 20 }).map((picks) =>
    picks.map((some, index) => ({
      id: `s${index}`,
      dependsOn: index === 0 ? [] : [...new Set(some.map((pick) => `s${pick % index}`))],
    })),
  );
  const property = (sections) => {
    const rows = layOut(sections.toReversed());
    expect(rows).toHaveLength(sections.length);
    for (const [index, { section, lane, joins, passing }] of rows.entries()) {
      expect(passing).not.toContain(lane);
      const sources = section.dependsOn.map((id) => rows.findIndex((row) => row.section.id === id));
      expect(joins).toEqual(sources.map((source) => rows[source].lane));
      for (const source of sources) {
        expect(source).toBeLessThan(index);
        for (const between of rows.slice(source + 1, index)) expect(between.passing).toContain(rows[source].lane);
      }
    }
  };
  fc.assert(fc.property(graphs, property), SEEDED);
});

it('lets no text become Markdown, in a paragraph, a list or a table', () => {
  const pieces = [...'\\`*_[]()<>|~#-+=!&@.1a: \n', 'http://a.b', 'www.a.b', 'a@b.co', '<b>', '&lt;', '1. ', '---'];
  const unescaped = (page) =>
    page.replaceAll('\u2060', '').replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');
  const property = (parts) => {
    const text = parts.join('').replace(/\s+/g, ' ').trim();
    fc.pre(text !== '');
    const safe = asText(parts.join(''));
    const shown = [
      /^<p>([^<]*)<\/p>\n$/.exec(marked.parse(safe)),
      /^<ul>\n<li>([^<]*)<\/li>\n<\/ul>\n$/.exec(marked.parse(`- ${safe}`)),
      /<tr>\n<td>([^<]*)<\/td>\n<td>end</.exec(marked.parse(`| a | b |\n|-|-|\n| ${safe} | end |`)),
    ];
    expect(shown.map((match) => match && unescaped(match[1]))).toEqual([text, text, text]);
  };
  fc.assert(fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 8 }), property), {
    ...SEEDED,
    numRuns: 2000,
  });
});

it('never shows usage that was not reported as zero', () => {
  const usage = { calls: 3, input_tokens: 1200, output_tokens: 30, cost_usd: null, calls_without_cost: 3 };
  expect(usageCells({ ...usage, calls_without_tokens: 1 })).toEqual(['3', '≥ 1,200', '≥ 30', 'unknown']);
  const whole = { ...usage, cost_usd: 0.5, calls_without_cost: 0, calls_without_tokens: 0 };
  expect(usageCells(whole)).toEqual(['3', '1,200', '30', '$0.50']);
});
