/** `passing` is a transient error. The name is fixed by the configuration and by stored calls. */
export type Cause =
  'limit' | 'passing' | 'login' | 'billing' | 'account' | 'model' | 'sandbox' | 'trust' | 'setup' | 'policy' | 'other';

/** A number counts as an HTTP status only after a word such as "status": a stack trace has a line 503 too. */
const status = (codes: string) => new RegExp(`\\b(?:status|code|error|http(?:/[\\d.]+)?)"?:? ?(?:${codes})\\b`, 'i');

/** The first match decides, so wordings that mention another class come before that class. */
const PATTERNS: [Cause, RegExp][] = [
  ['passing', /not your usage limit|temporarily limiting requests/i],
  [
    'account',
    /IneligibleTierError|(?:no longer supported|not eligible) for Gemini Code Assist|oauth_org_not_allowed|not authorized to use this Copilot/i,
  ],
  [
    'account',
    /with your ChatGPT plan, upgrade to|disabled Claude subscription access|free tier (?:was|has been) discontinued/i,
  ],
  ['setup', /requires (?:a newer version of|Node\.js v)/i],
  ['billing', /(?:usage credits|extra usage)(?: is| are)? required/i],
  ['billing', /credit balance is too low|out of credits|spend cap|insufficient_quota|payment required/i],
  ['billing', /quota exceeded\. check your plan|billing (?:account|is not|has not)/i],
  ['limit', /(?:hit|reached|exceeded) your (?!current quota)(?:(?!rate\b)[\w.-]+ ){0,4}limits?\b/i],
  ['limit', /(?:usage|weekly|daily|monthly|session|\d-hour|opus|sonnet)[ _]limit[ _](?:reached|exceeded)/i],
  [
    'limit',
    /out of (?:extra usage|usage credits)|(?:weekly|monthly) rate limit|exhausted your (?:capacity|(?:daily )?quota)|QUOTA_EXHAUSTED|TerminalQuotaError/i,
  ],
  ['limit', /"rate_limit_info":\{"status":"rejected"[^}]*"(?:resetsAt|rateLimitType)"/],
  ['limit', /you have no quota|quota (?:has been |is )?exhausted|premium request (?:allowance|limit)/i],
  ['passing', /(?:please|suggested) retry (?:in|after) [\d.]+m?s\b/i],
  ['limit', /exceeded your current quota|quota exceeded/i],

  ['login', /not logged in|please (?:run \/login|(?:log|sign) ?in)|(?:log|sign) ?in again|\bunauthori[sz]ed\b/i],
  ['login', /(?:invalid|incorrect|missing)[ _](?:x-)?api[ _-]key|api key (?:not valid|expired)|UNAUTHENTICATED/i],
  [
    'login',
    /authentication[ _](?:failed|error|required)|invalid auth|set an auth method|must specify the \w+_API_KEY/i,
  ],
  ['login', /(?:oauth|access|refresh) token (?:has |was |could not be )?(?:expired|revoked|refreshed)/i],
  ['login', /missing environment variable: `/i],
  ['login', status('401|403')],
  ['billing', status('402')],
  [
    'model',
    /issue with the selected model|model_not_found|\bmodels?\b.{0,80}(?:does not exist|is not (?:found|supported))/i,
  ],
  ['sandbox', /^bwrap: |sandbox required but unavailable|failed to determine command for sandbox/im],
  ['trust', /not (?:running in|inside) a trusted directory/i],
  [
    'setup',
    /^error: (?:unknown option|unexpected argument)|^unknown arguments?:|unknown flag: |^error loading config/im,
  ],

  ['passing', /overloaded|at capacity|no capacity available|high demand|too many requests|RESOURCE_EXHAUSTED/i],
  ['passing', /rate[ -]limit|rate_limit_(?:error|exceeded)|request rejected \(429\)/i],
  [
    'passing',
    /(?:service|temporarily) unavailable|bad gateway|gateway time-?out|internal (?:server error|error encountered)/i,
  ],
  ['passing', /\bE(?:CONNRESET|CONNREFUSED|TIMEDOUT|NOTFOUND|AI_AGAIN|NETUNREACH|HOSTUNREACH)\b/],
  ['passing', /connection (?:error|failed|refused|reset|dropped)|fetch failed|socket hang up|request timed out/i],
  ['passing', /stream disconnected|API Error: terminated|transient API issue/i],
  ['passing', status('408|429|50[0234]|529')],
];

export function builtInCause(text: string): Cause | undefined {
  return PATTERNS.find(([, pattern]) => pattern.test(text))?.[0];
}

/** Lines of stderr that are not why a call ended: the CLI's own retries, its tools' errors, and notices. */
export const NOISE =
  /Retrying (?:after|with backoff)|^Attempt \d+ failed|^Error executing tool|ERROR codex_(?:api::endpoint::responses_websocket|core::tools)|^Reading additional input|^Warning: .*color|^Ripgrep is not|^YOLO mode/;
