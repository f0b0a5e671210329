import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { classifyFault, classifyOutput } from '../../../src/agents/adapters/classify.ts';
import { parseResetTime } from '../../../src/agents/adapters/reset-time.ts';
import { cliProfile } from './call.ts';

// A Wednesday. Europe moves its clocks on the 29th.
const NOW = Date.parse('2026-03-25T12:00:00Z');
const ENV = { TZ: 'America/New_York' };

const MESSAGES = [
  [
    "You've reached your weekly rate limit. Please wait for your limit to reset on April 19, 2026 at 9:00 PM or switch",
    'limit',
    '2026-04-20T01:00Z',
  ],
  ['402 {"error":{"message":"You have no quota","code":"quota_exceeded"}}', 'limit'],
  ["You've run out of usage credits", 'limit'],
  ['Claude AI usage limit reached|1760000400', 'limit', '2025-10-09T09:00Z'],
  ['Claude usage limit reached. Your limit will reset at 5pm (Europe/Warsaw).', 'limit', '2026-03-25T16:00Z'],
  [
    'Weekly limit reached · resets 10am (Asia/Seoul) · /upgrade to Max or turn on /extra-usage',
    'limit',
    '2026-03-26T01:00Z',
  ],
  ["You've hit your limit · resets 7pm (Europe/Istanbul)", 'limit', '2026-03-25T16:00Z'],
  ["You've hit your session limit · resets 3:50pm (Asia/Tokyo)", 'limit', '2026-03-26T06:50Z'],
  ['You’ve hit your weekly limit', 'limit'],
  ["You're out of extra usage · resets 1pm (America/Los_Angeles)", 'limit', '2026-03-25T20:00Z'],
  ["You're out of extra usage · resets May 2, 2pm (Asia/Jerusalem)", 'limit', '2026-05-02T11:00Z'],
  [
    "You've hit your individual spend limit · run /usage-credits to raise it, or visit claude.ai/admin-settings/usage",
    'limit',
  ],
  ['Server is temporarily limiting requests (not your usage limit)', 'passing'],
  ['API Error: Repeated 529 Overloaded errors', 'passing'],
  ['Request rejected (429)', 'passing'],
  ['Credit balance is too low', 'needs-person'],
  ['Not logged in · Please run /login', 'needs-person'],
  [
    '{"type":"rate_limit_event","rate_limit_info":{"status":"allowed","resetsAt":1774447200,"overageStatus":"rejected"}}',
    'failed',
  ],
  [
    '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":1774447200}}',
    'limit',
    '2026-03-25T14:00Z',
  ],
  ["You've hit your usage limit. Try again in 4 days 20 hours 9 minutes.", 'limit', '2026-03-30T08:09Z'],
  [
    "You've hit your usage limit. To get more access now, send a request to your admin or try again at 12:16 PM.",
    'limit',
    '2026-03-25T16:16Z',
  ],
  [
    "You've hit your usage limit. Visit https://chatgpt.com/codex/settings/usage to purchase more credits or try again at Apr 23rd, 2026 9:01 PM.",
    'limit',
    '2026-04-24T01:01Z',
  ],
  [
    "You've hit your usage limit for gpt-6-sol. Switch to another model now, or try again at 9:01 PM.",
    'limit',
    '2026-03-26T01:01Z',
  ],
  ["You've hit your usage limit. Try again later.", 'limit'],
  ['Your workspace is out of credits. Add credits to continue.', 'needs-person'],
  ['You hit your spend cap set in your workspace. Increase your spend cap to continue.', 'needs-person'],
  ['exceeded retry limit, last status: 429 Too Many Requests, request id: 9d401', 'passing'],
  [
    'You have exhausted your capacity on this model. Your quota will reset after 8h44m7s.',
    'limit',
    '2026-03-25T20:44:07Z',
  ],
  [
    'Attempt 1 failed: You have exhausted your capacity on this model. Your quota will reset after 5s.. Retrying after 6173ms...',
    'failed',
  ],
  ['[API Error: You have exhausted your daily quota on this model.]', 'limit'],
  ['You have reached your daily gemini-2.5-pro quota limit.', 'limit'],
  [
    '{"code":429,"message":"You exceeded your current quota, please check your plan and billing details.","status":"RESOURCE_EXHAUSTED"}',
    'limit',
  ],
  ['No capacity available for model gemini-3-flash-preview on the server', 'passing'],
  ['You have exceeded your rate limit.', 'passing'],
  ['TypeError: x is not a function\n    at run (/app/error.js:401:5)\n    at main (/app/code.js:503:1)', 'failed'],
];

describe('classifying an error', () => {
  beforeAll(() => vi.useFakeTimers({ now: NOW }));
  afterAll(() => vi.useRealTimers());

  it.each(MESSAGES.map(([message, kind, resetsAt]) => [message, kind, resetsAt]))(
    '%s: %s',
    (message, kind, resetsAt) => {
      const outcome = classifyOutput('It failed', [message], cliProfile('claude'), ENV);
      expect([outcome.kind, outcome.resetsAt]).toEqual([kind, resetsAt && Date.parse(resetsAt)]);
    },
  );

  it("tries the stream's fields, then the profile's patterns, then its own", () => {
    const profile = cliProfile('claude', { errors: { needs_person: ['over\\w+ed'], limit: ['quiet hours ('] } });
    const kindOf = (fault) => classifyFault(fault, profile, ENV).kind;
    expect(kindOf({ message: 'Overloaded', cause: 'passing' })).toBe('passing');
    expect(kindOf({ message: 'Overloaded', likelyCause: 'passing' })).toBe('needs-person');
    expect(kindOf({ message: 'In quiet hours (again)' })).toBe('limit');
    expect(kindOf({ message: 'New words', likelyCause: 'passing' })).toBe('passing');
  });
});

describe('parseResetTime', () => {
  it.each([
    ['limit reached|1774447200000', '2026-03-25T14:00Z'],
    ['retry in 1.5s', '2026-03-25T12:00:01.500Z'],
    ['try again in 500ms', '2026-03-25T12:00:00.500Z'],
    ['Try again in 1 hour and 5 mins', '2026-03-25T13:05Z'],
    ['resets at 2026-03-26T09:00:00+05:30', '2026-03-26T03:30Z'],
    ['resets 12am (Asia/Kolkata)', '2026-03-25T18:30Z'],
    ['resets 14:30 UTC', '2026-03-25T14:30Z'],
    ['resets Mon 9am (Europe/Warsaw)', '2026-03-30T07:00Z'],
    ['resets Mar 29 at 1:30am (Europe/Warsaw)', '2026-03-29T00:30Z'],
    ['resets Jan 2, 2pm (UTC)', '2027-01-02T14:00Z'],
    ['try again at 7:59\u202fAM, which is a minute ago', '2026-03-25T11:59Z'],
    ['try again at 7:00 AM, which is an hour ago', '2026-03-26T11:00Z'],
    ['resets 5pm (Nowhere/Land)', undefined],
    ['retry 3 of 5', undefined],
  ])('%s', (text, expected) => {
    expect(parseResetTime(text, NOW, ENV.TZ)).toBe(expected && Date.parse(expected));
  });

  it('gives a time or nothing, whatever the words', () => {
    const word = fc.constantFrom(
      'resets ',
      'try again in ',
      'at ',
      'May ',
      '99',
      '0',
      '1',
      ':',
      'pm',
      'h',
      ' (',
      'UTC',
      ')',
      '2026-13-45 ',
      '|',
    );
    fc.assert(
      fc.property(fc.array(word, { maxLength: 12 }), (words) =>
        Number.isFinite(parseResetTime(words.join(''), NOW) ?? 0),
      ),
      { seed: 1, numRuns: 1000 },
    );
  });
});
