import { messageOf, Rejected, Stop } from '../system/errors.ts';

const MAX_MEGABYTES = 1;
/** A download that trickles never stalls, so the whole of it gets this many times the wait. */
const DEADLINE_FACTOR = 3;

export async function download(url: URL, stallSeconds: number): Promise<Buffer> {
  // The query and the user's part of a URL may hold a token.
  const refusal = (fault: string, remedy: string) =>
    new Rejected(`${url.origin}${url.pathname} ${fault}. Nothing was installed.`, remedy);
  const controller = new AbortController();
  const giveUp = (seconds: number, fault: string) =>
    setTimeout(
      () => controller.abort(refusal(`${fault} ${seconds} s`, 'Try again, or raise --timeout-seconds.')),
      seconds * 1000,
    );
  const stall = giveUp(stallSeconds, 'stalled: nothing came for');
  const deadline = giveUp(stallSeconds * DEADLINE_FACTOR, 'timed out: it was not complete after');
  try {
    const response = await fetch(url, { signal: controller.signal });
    if (!response.ok) throw refusal(`answered HTTP ${response.status}`, 'Check the URL.');
    const tooLarge = refusal(
      `is too large: the limit is ${MAX_MEGABYTES} MB`,
      'Check the URL, or download it by hand.',
    );
    const limit = MAX_MEGABYTES * 1024 * 1024;
    if (Number(response.headers.get('content-length')) > limit) throw tooLarge;
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      stall.refresh();
      chunks.push(chunk);
      size += chunk.length;
      if (size > limit) throw tooLarge;
    }
    const content = Buffer.concat(chunks);
    if (size === 0) throw refusal('is empty', 'Check the URL.');
    if (/^\s*<(!doctype html|html)/i.test(content.toString()))
      throw refusal('is a web page, not a script', "Use the raw file's URL.");
    return content;
  } catch (error) {
    if (error instanceof Stop) throw error;
    const cause = messageOf((error as Error).cause ?? error).replaceAll(url.href, 'this URL');
    throw refusal(`could not be downloaded: ${cause || messageOf(error)}`, 'Check the URL and the network.');
  } finally {
    clearTimeout(stall);
    clearTimeout(deadline);
    controller.abort();
  }
}
