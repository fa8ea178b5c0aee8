// Who is beside and above whom, on screen. Things are filed by height, so that a lookup does not grow with the page.
import { height, overlapX, overlapY, width, type Box } from '../dom';
import type { Field, Run, Zone } from './types';

export type Thing = Run | Field;
export const isRun = (thing: Thing | undefined): thing is Run => !!thing && 'raw' in thing;
export const isField = (thing: Thing | undefined): thing is Field => !!thing && 'face' in thing;
export const elementOfThing = (thing: Thing): Element => (isRun(thing) ? thing.el : thing.face);

const BAND = 32;
/** How far above its field a caption may stand. */
const REACH = 48;

/** A zone with no text of its own belongs to the one around it. */
function zoneOf(thing: Thing): Zone {
  let zone = thing.zone;
  while (!zone.runs && zone.outer) zone = zone.outer;
  return zone;
}

const sameLine = (a: Box, b: Box): boolean => overlapY(a, b) > Math.min(height(a), height(b)) * 0.4;

export class Neighbours {
  private readonly bands = new Map<number, Thing[]>();

  constructor(things: Thing[]) {
    for (const thing of things) {
      const last = Math.floor(Math.min(thing.box.bottom, thing.box.top + 2000) / BAND);
      for (let band = Math.floor(thing.box.top / BAND); band <= last; band++) {
        const list = this.bands.get(band);
        if (list) list.push(thing);
        else this.bands.set(band, [thing]);
      }
    }
  }

  /** The thing with the least distance, among those between two heights. Of equals, the first wins. */
  private closest(thing: Thing, top: number, bottom: number, distance: (other: Box) => number): Thing | undefined {
    let found: Thing | undefined;
    let least = Infinity;
    const zone = zoneOf(thing);
    for (let band = Math.floor(top / BAND); band <= Math.floor(bottom / BAND); band++) {
      for (const other of this.bands.get(band) ?? []) {
        const far = other === thing ? Infinity : distance(other.box);
        if (far < least && zoneOf(other) === zone) [found, least] = [other, far];
      }
    }
    return found;
  }

  /** A caption that is too long for its place runs a little way under its field. */
  left(thing: Thing): Thing | undefined {
    const box = thing.box;
    return this.closest(thing, box.top, box.bottom, (other) => (sameLine(box, other) && other.right <= box.left + Math.max(4, width(other) / 2) && other.left < box.left ? box.left - other.right : Infinity));
  }

  right(thing: Thing): Thing | undefined {
    const box = thing.box;
    return this.closest(thing, box.top, box.bottom, (other) => (sameLine(box, other) && other.left >= box.right - (isRun(thing) ? Math.max(4, width(box) / 2) : 4) && other.right > box.right ? other.left - box.right : Infinity));
  }

  below(thing: Thing): Thing | undefined {
    const box = thing.box;
    return this.closest(thing, box.bottom, box.bottom + REACH, (other) => {
      const gap = other.top - box.bottom;
      return gap >= -2 && gap <= (isRun(thing) ? REACH : 14) && overlapX(box, other) > 0 ? gap : Infinity;
    });
  }

  above(thing: Thing): Thing | undefined {
    const box = thing.box;
    return this.closest(thing, box.top - REACH, box.top, (other) => {
      const gap = box.top - other.bottom;
      return gap >= -4 && gap <= REACH && other.top < box.top && overlapX(box, other) > 0 ? gap + Math.abs(other.left - box.left) / 100 : Infinity;
    });
  }
}
