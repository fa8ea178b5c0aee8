import type { Box } from '../dom';
import type { Grid } from '../grid/types';

/** A part of a document that scrolls or floats by itself. Neighbours on screen from two zones are strangers. */
export interface Zone {
  outer?: Zone;
  runs: number;
}

/** Text that reads as one piece: a caption, a value, a line of prose. */
export interface Run {
  text: string;
  /** As written, with its padding and marks. */
  raw: string;
  el: Element;
  box: Box;
  zone: Zone;
  /** The button or link that it is the text of. */
  button?: Element;
  /** What it has been found to be. */
  role?: 'caption' | 'value' | 'header';
}

export type Kind =
  | 'text' | 'textarea' | 'password' | 'richtext' | 'file'
  | 'select' | 'multiselect' | 'checkbox' | 'radio'
  /** A group of radio buttons or of check boxes, under one caption. */
  | 'radios' | 'checkboxes'
  /** A drawn control that opens something to pick from. */
  | 'choice'
  /** A text box that holds its entries as tags. */
  | 'tags'
  /** A value that is only displayed. */
  | 'shown';

/** One widget, however many elements it is made of. */
export interface Field {
  kind: Kind;
  /** What a person sees and acts on. */
  face: Element;
  /** The hidden native control behind a drawn face. */
  native?: Element;
  members?: Field[];
  /** What is drawn around a box of tags, and holds them. */
  frame?: Element;
  box: Box;
  zone: Zone;
  label: string;
  /** Other whole names, which count when no label matches. */
  aliases: string[];
  /** The rule that gave the label. */
  rule: string;
  caption?: Run;
  /** The text of a shown value. */
  run?: Run;
  /** Finds it again after the page was redrawn. */
  key: string;
  cell?: { grid: Grid; row: number; column: number };
}

/** What a walk over part of a document met, in document order. */
export interface Sight {
  runs: Run[];
  fields: Field[];
  buttons: Element[];
  grids: Grid[];
  frames: Element[];
}
