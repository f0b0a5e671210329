import { hashOf } from '../../system/hash.ts';
import type { Asset } from './spec.ts';

const EMBEDDED = /data:image\/([\w.+-]+)(?:;[\w-]+=[\w-]+)*;base64,([A-Za-z\d+/]+={0,2})/g;
/** A shorter data URL is an icon, or an example in a spec about data URLs. */
const MIN_LENGTH = 1000;

/** Takes the pictures out of a text, where they would fill every prompt, and leaves their names. */
export function extractPictures(source: string): { text: string; assets: Asset[] } {
  const assets = new Map<string, Asset>();
  const text = source.replace(EMBEDDED, (all, type: string, base64: string, offset: number) => {
    const isShown = /(\]\(<?|^\[[^\]]*\]: *<?|src=["'])$/m.test(
      source.slice(Math.max(0, offset - 40), offset).replace(/^.*\n/s, ''),
    );
    if (base64.length < MIN_LENGTH && !isShown) return all;
    const name = `picture-${hashOf(base64, 8)}.${type.replace(/^x-|\+.*/g, '')}`;
    assets.set(name, { name, base64, isEmbedded: true });
    return name;
  });
  return { text, assets: [...assets.values()] };
}
