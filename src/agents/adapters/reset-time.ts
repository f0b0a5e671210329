const MINUTE_MS = 60_000;
const DAY_MS = 24 * 60 * MINUTE_MS;
/** Times are printed to the minute or the hour and read a little later. A time that has just passed does not mean tomorrow. */
const JUST_PAST_MS = 10 * MINUTE_MS;

const UNIT_MS: Record<string, number> = { d: DAY_MS, h: 60 * MINUTE_MS, m: MINUTE_MS, s: 1000, ms: 1 };
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const WEEKDAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];

const LEAD = String.raw`\b(?:resets?|try again|retry|regain access)`;
const AMOUNT = String.raw`(\d+(?:\.\d+)?) ?(ms|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])`;
const EPOCH = /(?:\||"resets_?at": ?)(\d{13}|\d{10})\b/i;
const DURATION = new RegExp(`${LEAD} (?:in|after) ((?:${AMOUNT},? ?(?:and )?)+)`, 'i');
const TIMESTAMP = new RegExp(String.raw`${LEAD} (?:at |on )?(\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d))`, 'i');
const CLOCK = new RegExp(
  [
    `${LEAD} (?:at |on )?`,
    `(?:(?<weekday>${WEEKDAYS.join('|')})[a-z]*,? )?`,
    String.raw`(?:(?<month>${MONTHS.join('|')})[a-z]* (?<day>\d\d?)(?:st|nd|rd|th)?,? (?:(?<year>\d{4}),? )?|(?<date>\d{4}-\d\d-\d\d) )?`,
    String.raw`(?:at )?(?<hour>\d\d?)(?=:\d\d| ?[ap]m)(?::(?<minute>\d\d))?(?::\d\d)? ?(?<half>[ap]m)?`,
    String.raw` ?(?:\((?<zone>[\w/+-]+)\)|(?<utc>UTC|GMT))?`,
  ].join(''),
  'i',
);

/** When a usage limit ends, in epoch milliseconds, from any of the forms in which the CLIs say it. */
export function parseResetTime(message: string, now: number, localZone?: string): number | undefined {
  const text = message.replace(/\s+/g, ' ');
  const epoch = EPOCH.exec(text)?.[1];
  if (epoch) return fromEpoch(Number(epoch));
  const duration = DURATION.exec(text)?.[1];
  if (duration) return fromDuration(duration, now);
  const timestamp = TIMESTAMP.exec(text)?.[1];
  if (timestamp) return Date.parse(timestamp) || undefined;
  const clock = CLOCK.exec(text)?.groups;
  return clock && fromClock(clock, now, localZone);
}

/** Takes seconds or milliseconds: both are in use. */
export function fromEpoch(value: number): number {
  return value < 1e11 ? value * 1000 : value;
}

function fromDuration(duration: string, now: number): number | undefined {
  const parts = [...duration.toLowerCase().matchAll(new RegExp(AMOUNT, 'g'))];
  const ms = parts.reduce(
    (sum, [, count, unit = '']) => sum + Number(count) * (UNIT_MS[unit] ?? UNIT_MS[unit.charAt(0)] ?? 0),
    0,
  );
  return ms < 400 * DAY_MS ? now + Math.ceil(ms) : undefined;
}

// A "wall" time is what a zone's clocks show, held as if it were UTC.
function fromClock(clock: Record<string, string | undefined>, now: number, localZone?: string): number | undefined {
  const { half, hour, minute = '0' } = clock;
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === 'pm' ? 12 : 0) : Number(hour);
  const toWall = wallClockIn(clock.utc ? 'UTC' : (clock.zone ?? localZone));
  if (!toWall || hours > 23 || Number(minute) > 59) return undefined;

  const instants = candidateDays(clock, new Date(toWall(now)))
    .filter(Number.isFinite)
    .map((day) => {
      const wall = day + (hours * 60 + Number(minute)) * MINUTE_MS;
      // The second step corrects for a change of the clocks between the guess and the answer.
      const guess = wall - (toWall(wall) - wall);
      return wall - (toWall(guess) - guess);
    });
  const slack = clock.month ? 30 * DAY_MS : JUST_PAST_MS;
  return instants.find((instant) => instant > now - slack) ?? instants.at(-1);
}

/** The midnights that the text may mean, earliest first. */
function candidateDays({ date, year, month, day, weekday }: Record<string, string | undefined>, today: Date): number[] {
  if (date) return [Date.parse(date)];
  const thisYear = today.getUTCFullYear();
  if (month) {
    const years = year ? [Number(year)] : [thisYear - 1, thisYear, thisYear + 1];
    return years.map((each) => Date.UTC(each, MONTHS.indexOf(month.toLowerCase()), Number(day)));
  }
  const midnight = Date.UTC(thisYear, today.getUTCMonth(), today.getUTCDate());
  const days = Array.from({ length: 9 }, (_, index) => midnight + (index - 1) * DAY_MS);
  return days.filter((each) => !weekday || WEEKDAYS[new Date(each).getUTCDay()] === weekday.toLowerCase());
}

function wallClockIn(timeZone: string | undefined): ((instant: number) => number) | undefined {
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  } catch {
    return undefined;
  }
  return (instant) => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(instant)) ?? [];
    return instant + (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
  };
}
