import { verifyRange } from '../../phases/audit/verify.ts';
import { EXIT } from '../../system/errors.ts';
import { describeVerify } from '../../ui/audit.ts';
import { printResult } from '../../ui/result.ts';
import { flagsOf } from '../config/flags.ts';
import { resolveSettings } from '../config/settings.ts';
import { type CommandInput, resolveLocation } from '../input.ts';
import { audit } from '../running/audit.ts';

export default async function verify({ args: [range = 'HEAD'], options }: CommandInput): Promise<number> {
  const { location } = resolveLocation(options);
  const flags = flagsOf(options);
  const settings = resolveSettings(location.root, flags);
  const { test, setup } = settings;
  // Today's configuration may not fit an old commit, so only a flag replaces what a commit names.
  const overrides = {
    test: flags.test || flags.test_report ? test : undefined,
    setup: flags.setup ? setup : undefined,
  };
  const report = await audit(location, (progress) =>
    verifyRange({ ...progress, location, range, overrides, settings }),
  );
  const commits = report.commits.map(({ id, ...rest }) => ({ commit: id, ok: rest.findings.length === 0, ...rest }));
  const ok = commits.every((commit) => commit.ok);
  printResult(options, { ok, commits, without_evidence: report.others }, describeVerify(report));
  return ok ? EXIT.done : EXIT.rejected;
}
