/** One line of a grid. A merged cell stands in each place that it spans. */
export interface Row {
  el: Element;
  cells: (Element | undefined)[];
  /** The table rows of a record that takes several. */
  lines?: Element[];
  /** Cells that a frozen part repeats, by column. */
  copies?: Map<number, Element[]>;
  /** The caller may not see it, so it has no cells. */
  withheld?: boolean;
}

/** A table as a person sees it, however many tables or divs it is built from. */
export interface Grid {
  /** Holds all its parts. */
  el: Element;
  headers: (Element | undefined)[];
  columns: string[];
  rows: Row[];
  totals: Row[];
  /** Rows that span the grid: group titles, remarks, a pager. */
  others: Element[];
  /** Rows of search boxes, over or under the header. */
  filters: Row[];
  key: string;
  /** In a virtual grid, the index of the first row that is drawn. */
  first?: number;
}
