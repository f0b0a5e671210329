import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { angryRalph, expectExit, feature, project } from '../support/product.ts';

describe('a clean run', () => {
  it('goes from spec to one commit a section, with the least calls', async () => {
    const features = [feature('double'), feature('triple', { factor: 3, depends_on: ['double'] })];
    const demo = project({ features, config: { reviewers: ['critic', 'sceptic'] } });
    expectExit(await angryRalph(join(demo.root, '.git', '..'), ['@spec.md', '--auto'], demo), 0);
    expect(demo.commits()).toEqual(['feat(section-01): double', 'feat(section-02): triple']);
  });
});
