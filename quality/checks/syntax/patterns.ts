/** One pattern that matches where any of these does. It takes the flags of the first. */
export const anyOf = (...patterns: RegExp[]): RegExp =>
  new RegExp(`(?:${patterns.map(({ source }) => source).join("|")})`, patterns[0]?.flags);
