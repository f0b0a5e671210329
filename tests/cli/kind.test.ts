import { expect, it } from 'vitest';
import { angryRalph, expectExit } from '../support/product.ts';
import { folder } from '../support/repository.ts';

it.each(['resume', 'report', 'log'])(
  '%s refuses a --kind that does not exist, and names the choices',
  async (command) => {
    const { stderr } = expectExit(await angryRalph(folder({}), [command, '--kind', 'bugs']), 2);
    expect(stderr).toMatch(/bugs.*pipeline.*diagnose/s);
  },
);
