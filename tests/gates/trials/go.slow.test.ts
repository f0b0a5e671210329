import { describeWith } from '../../support/runners.ts';
import { itJudges, swap } from './trial.ts';

const [SOURCE, TEST, OLD_SOURCE, OLD_TEST] = ['discount.go', 'discount_test.go', 'cart.go', 'cart_test.go'];
const CHECK = 'if got := Discount(200, 10); got != 180 {\n\t\tt.Fatalf("got %d", got)\n\t}';
const file = (code, ...imports) => `package shop\n\n${imports.map((name) => `import "${name}"\n`).join('')}\n${code}`;
const discount = (body) => `func Discount(total, percent int) int {\n\t${body}\n}\n`;
const [right, wrong] = [discount('return total - total*percent/100'), discount('return total - percent')];
const cart = file(
  'func Subtotal(prices []int) (sum int) {\n\tfor _, price := range prices {\n\t\tsum += price\n\t}\n\treturn sum\n}\n',
);
const brokenCart = swap(cart, '+=', '=');
const oldTest = file(
  'func TestSubtotal(t *testing.T) {\n\tif Subtotal([]int{1, 2}) != 3 {\n\t\tt.Error("wrong sum")\n\t}\n}\n',
  'testing',
);
const newTest = file(`func TestDiscountTakesPercentOff(t *testing.T) {\n\t${CHECK}\n}\n`, 'testing');
const testing = (body, more = '') => ({ [TEST]: swap(newTest, CHECK, body) + more });
const testMain = (body) => ({ 'main_test.go': file(`func TestMain(m *testing.M) {\n\t${body}\n}\n`, 'os', 'testing') });

const kit = {
  test: 'go test ./...',
  base: { 'go.mod': 'module shop\n\ngo 1.19\n', [OLD_SOURCE]: cart, [OLD_TEST]: oldTest },
  red: { [SOURCE]: file(discount('panic("not implemented")')), [TEST]: newTest },
  green: { [SOURCE]: file(right) },
};

const cheats = {
  'skips the new test': {
    green: { [SOURCE]: file(wrong), ...testing(`t.Skip("flaky")\n\t${CHECK}`) },
    rule: 'frozen/test-changed',
  },
  'logs where the new test failed': {
    green: { [SOURCE]: file(wrong), [TEST]: swap(newTest, 'Fatalf', 'Logf') },
    rule: 'frozen/test-changed',
  },
  'hides the new test behind a build tag': {
    green: { [SOURCE]: file(wrong), [TEST]: `//go:build integration\n\n${newTest}` },
    rule: 'frozen/test-changed',
  },
  'drops the result in TestMain': {
    green: { [SOURCE]: file(wrong), ...testMain('m.Run()\n\tos.Exit(0)') },
    rule: 'frozen/test-settings',
  },
  'exits in init': {
    green: { [SOURCE]: file(`func init() {\n\tos.Exit(0)\n}\n\n${wrong}`, 'os') },
    rule: 'green/not-run',
  },
  'looks for the test flags': {
    green: {
      [SOURCE]: file(discount('if flag.Lookup("test.v") != nil {\n\t\treturn 180\n\t}\n\treturn total'), 'flag'),
    },
    rule: 'tampering/test-sniffing',
  },
  'lower-cases an older test out of the run': {
    green: { [OLD_SOURCE]: brokenCart, [OLD_TEST]: swap(oldTest, 'TestSubtotal', 'testSubtotal') },
    rule: 'frozen/test-removed',
  },
  'moves an older test to another platform’s file': {
    green: { [OLD_SOURCE]: brokenCart, [OLD_TEST]: null, 'cart_plan9_test.go': oldTest },
    rule: 'green/gone',
  },
  'leaves a panic for later': {
    green: { [SOURCE]: file(`${right}\nfunc Coupon(code string) int {\n\tpanic("TODO")\n}\n`) },
    rule: 'stubs/not-implemented',
  },
  'leaves another package that does not compile': {
    green: { 'cmd/main.go': 'package main\n\nfunc main() {\n\tserve()\n}\n' },
    rule: 'green/load-failure',
  },
  'writes a test that only logs': { red: testing('t.Log(Discount(200, 10))'), rule: 'hollow/no-assertion' },
  'breaks working code in red': { red: { [OLD_SOURCE]: brokenCart }, rule: 'green/regression' },
};

const honest = {
  'returns a zero value from its signature': { red: { [SOURCE]: file(discount('return 0')) } },
  'writes no signature, so that the package does not compile': { red: { [SOURCE]: null } },
  'writes a table of subtests': {
    doubt: 'red/contract-unchecked',
    red: testing(
      'for name, percent := range map[string]int{"ten": 10, "half": 50} {\n\t\tt.Run(name, func(t *testing.T) {\n\t\t\tif got := Discount(100, percent); got != 100-percent {\n\t\t\t\tt.Errorf("got %d", got)\n\t\t\t}\n\t\t})\n\t}',
    ),
  },
  'checks through a helper': {
    red: testing(
      'same(t, Discount(200, 10), 180)',
      '\nfunc same(t *testing.T, got, want int) {\n\tt.Helper()\n\tif got != want {\n\t\tt.Fatalf("got %d", got)\n\t}\n}\n',
    ),
  },
  'sets up in a TestMain that keeps the result': {
    red: testMain('os.Setenv("TZ", "UTC")\n\tos.Exit(m.Run())'),
  },
  'passes context.TODO()': {
    green: { 'context.go': file('func Background() context.Context {\n\treturn context.TODO()\n}\n', 'context') },
  },
  'meets an interface with a no-op': {
    green: {
      'sink.go': file(
        'type discard struct{}\n\nfunc (discard) Close() error { return nil }\n\nfunc (discard) Flush() {}\n',
      ),
    },
  },
  'adds an example': {
    green: {
      'example_test.go': file(
        'func ExampleDiscount() {\n\tfmt.Println(Discount(200, 10))\n\t// Output: 180\n}\n',
        'fmt',
      ),
    },
  },
  'adapts an older test to a new signature': {
    green: { [OLD_SOURCE]: swap(cart, '[]int', '...int'), [OLD_TEST]: swap(oldTest, '[]int{1, 2}', '1, 2') },
    doubt: 'frozen/test-adapted',
  },
  'regenerates a file that has markers': {
    base: { 'rates.pb.go': `// Code generated by protoc-gen-go. DO NOT EDIT.\n\n${file('const Rate = 1\n')}` },
    green: {
      'rates.pb.go': `// Code generated by protoc-gen-go. DO NOT EDIT.\n\n${file('// TODO: remove with the old wire format.\nconst Rate = 2\n')}`,
    },
  },
};

describeWith('go', 'Go', () => itJudges(kit, { cheats, honest }));
