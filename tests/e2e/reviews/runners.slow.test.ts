import { expect, it } from 'vitest';
import { angryRalph, expectExit } from '../../support/product.ts';
import { describeWith, runnerEnvironment } from '../../support/runners.ts';
import { review, reviewed } from './support.ts';

/** The verdicts on these files, as `review code --probes` gives them. */
async function verdictsOn(test, files, probes) {
  const offered = Object.entries(probes).map(([path, content]) => ({ path, content }));
  const demo = reviewed({ 'review-final@critic': review([], offered) }, { test }, { files });
  const env = { ...runnerEnvironment(), ...demo.env };
  const { stdout } = expectExit(await angryRalph(demo.root, ['review', 'code', '--probes', '--json'], { env }), 1);
  expect(demo.git('status', '--porcelain', '--untracked-files=no')).toBe('');
  return stdout
    .trim()
    .split('\n')
    .flatMap((line) => JSON.parse(line).verdict ?? []);
}

describeWith('pytest', 'probes under pytest', () => {
  it('confirm on a wrong value or a crash, and not on missing code', async () => {
    const probe = (body) => `import calc\n\ndef test_probe():\n    assert ${body}\n`;
    const files = { 'calc.py': 'def double(n):\n    return {3: 6, 4: 9}[n]\n' };
    const verdicts = await verdictsOn('python3 -m pytest', files, {
      'tests/test_four.py': probe('calc.double(4) == 8'),
      'tests/test_five.py': probe('calc.double(5) == 10'),
      'tests/test_three.py': probe('calc.double(3) == 6'),
      'tests/test_triple.py': probe('calc.triple(1) == 3'),
    });
    expect(verdicts).toEqual(['failed', 'failed', 'passed', 'inconclusive']);
  });
});

describeWith('go', 'probes under go test', () => {
  it('are not spoilt by one that does not compile, alone or beside another that is kept', async () => {
    const probe = (name, call) =>
      `package calc\n\nimport "testing"\n\nfunc Test${name}(t *testing.T) {\n\tif ${call} {\n\t\tt.Fatal("wrong")\n\t}\n}\n`;
    const files = {
      'go.mod': 'module calc\n\ngo 1.19\n',
      'calc.go': 'package calc\n\nfunc Double(n int) int { return 6 }\n',
    };
    const verdicts = await verdictsOn('go test ./...', files, {
      'triple_test.go': probe('Triple', 'Triple(1) != 3'),
      'five_test.go': probe('Other', 'Double(5) != 10'),
      'seven_test.go': probe('Other', 'Double(7) != 14'),
      'three_test.go': probe('Three', 'Double(3) != 6'),
    });
    expect(verdicts).toEqual(['inconclusive', 'failed', 'inconclusive', 'passed']);
  });
});
