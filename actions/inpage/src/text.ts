// What a text says, and when two captions are the same.
import { childrenOf, isElement, styleOf } from './dom';

/** Collapses white space, and drops what cannot be seen: zero-width marks and the glyphs of icon fonts. */
export const tidy = (text: string): string => text.replace(/[\u200b-\u200f\u2060\ufeff\u00ad\ue000-\uf8ff]/g, '').replace(/\s+/g, ' ').trim();

const EDGE = /^[\s*＊★※•·:：]+|(?:[\s*＊★※:：▼▾▲▴▽►▸]|->|…|\.{3})+$/g;
const HINT = /\s*[(（[【][^()（）[\]【】]*[)）\]】]$|^[(（[【][^()（）[\]【】]*[)）\]】]\s*/;

/** A caption without its colon and required mark, and without the padding between Chinese characters. */
export const bare = (text: string): string => tidy(text).replace(EDGE, '').replace(/(?<=\p{sc=Han}) (?=\p{sc=Han})/gu, '') || tidy(text);

/** Equal for captions that differ only in decoration, spacing, letter case or width. */
export const keyOf = (text: string): string => bare(text).normalize('NFKC').toLowerCase().replace(/\s/g, '').replace(/[‘’]/g, "'");

/** Equal for cell texts that differ only in spacing, letter case or width. */
export const valueKey = (text: string): string => tidy(text).normalize('NFKC').toLowerCase();

/** The key of a caption without its bracketed hint, unit or hot key, or the icon before it. */
function coreKey(text: string): string {
  let core = bare(text);
  for (let shorter = core; shorter; shorter = bare(core.replace(HINT, ''))) {
    if (shorter === core && !HINT.test(core)) break;
    core = shorter;
  }
  return keyOf(core.replace(/^[(（[【]|[)）\]】]$/g, '').replace(/^[^\p{L}\p{N}]+(?=\p{L})|(?<=\p{L})\s*[»›>→?？]+$/gu, ''));
}

/** 0 for the same caption, 1 if the page's only adds a hint, else Infinity. A part of a caption never matches. */
export function fit(caption: string, wantedKey: string): number {
  if (!caption) return Infinity;
  const [whole, core] = keysOf(caption);
  return whole === wantedKey ? 0 : core === wantedKey ? 1 : Infinity;
}

const keyCache = new Map<string, [string, string]>();
function keysOf(caption: string): [string, string] {
  let keys = keyCache.get(caption);
  if (!keys) {
    if (keyCache.size > 50_000) keyCache.clear();
    keyCache.set(caption, (keys = [keyOf(caption), coreKey(caption)]));
  }
  return keys;
}

/** Marks, dashes and arrows name nothing. */
export const hasWords = (text: string): boolean => /[\p{L}\p{N}%#№]/u.test(text);
export const endsInColon = (text: string): boolean => /[:：][\s*＊]*$/.test(text);
export const isFigure = (text: string): boolean => /^[-+(]?[$€£¥￥]?\s?\d[\d\s.,:/'-]*[%)]?$/.test(text);

export const UNSEEN = /^(script|style|noscript|template|head|select|textarea|svg|object)$/;

/** The text that a person sees in an element. */
export function textOf(el: Element): string {
  return tidy(el.firstElementChild || el.shadowRoot ? drawnText(el) : el.textContent);
}

/** The text of a tag or a toast, without the cross that closes it. */
export const textBesideCross = (el: Element): string => textOf(el).replace(/^[×✕]\s*|\s*[×✕]$/g, '');

function drawnText(el: Element): string {
  let text = '';
  for (const node of childrenOf(el)) {
    if (node.nodeType === Node.TEXT_NODE) text += node.nodeValue;
    if (!isElement(node) || UNSEEN.test(node.localName)) continue;
    const style = styleOf(node);
    if (style.display === 'none' || style.visibility === 'hidden' || (style.position === 'absolute' && style.width === '1px')) continue;
    if (node.ariaHidden === 'true' && /^[▼▾]$/.test(node.textContent)) continue; // the arrow of a list
    text += style.display === 'inline' && node.localName !== 'br' ? drawnText(node) : ` ${drawnText(node)} `;
  }
  return text;
}

/** The captions that look most like the wanted one, for the error of a miss. */
export function nearest(wanted: string, captions: Iterable<string>, count = 6): string[] {
  const pairs = (key: string): Set<string> => new Set([...`^${key}`].map((char, i, chars) => char + (chars[i + 1] ?? '$')));
  const key = keyOf(wanted);
  const own = pairs(key);
  const scored = [...new Set(captions)].filter(Boolean).map((caption) => {
    const [other] = keysOf(caption);
    const theirs = pairs(other);
    const shared = [...own].filter((pair) => theirs.has(pair)).length;
    return { caption, score: (2 * shared) / (own.size + theirs.size) + (other.includes(key) || key.includes(other) ? 0.5 : 0) };
  });
  return scored.sort((a, b) => b.score - a.score).slice(0, count).map(({ caption }) => caption);
}
