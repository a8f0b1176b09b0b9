/** Mistakes in the page's own code, told apart from refusals, whose message is for the user. */

const KINDS = [TypeError, RangeError, ReferenceError, SyntaxError, URIError];

/** Only the language throws these. */
export const isFault = (error: unknown) => KINDS.some((kind) => error instanceof kind);

export const describeFault = (error: unknown) =>
  `This is a bug in exploded's page, and nothing that you did: \`${error}\``;

/** What to tell the user of something caught. A fault's stack goes to the console. */
export function explain(error: Error): string {
  if (!isFault(error)) return error.message;
  console.error(error);
  return describeFault(error);
}
