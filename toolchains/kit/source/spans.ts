/** A part of a file's text, by offsets. */
export interface Span {
  start: number;
  end: number;
}

/** An edit that replaces a span with `text`. */
export interface Splice extends Span {
  text: string;
}
