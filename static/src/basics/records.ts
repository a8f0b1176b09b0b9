/** Lists that stay readable in an address: `word word count:2 text:"as in JSON";word`. */

type Settings = Record<string, string | number | number[] | undefined>;

interface TextRecord {
  words: string[];
  settings: Settings;
}

export function writeRecords(records: TextRecord[]): string {
  return records.map(({ words, settings }) =>
    [
      ...words,
      ...Object.entries(settings).filter(([, value]) => value !== undefined)
        .map(([name, value]) => `${name}:${JSON.stringify(value)}`),
    ].join(" ")
  ).join(";");
}

const PIECE = /([a-z]+):("(?:[^"\\]|\\.)*"|[^\s;]+)|;|[^\s;]+/g;

const IS: Record<string, (read: unknown) => boolean> = {
  string: (read) => typeof read === "string",
  number: Number.isFinite,
  "number or numbers": (read) => [read].flat().every(Number.isFinite),
};

/** `types` has each setting's name in `IS`. `undefined` if any is unknown or cannot be read. */
export function readRecords(text: string, types: Record<string, string>): TextRecord[] | undefined {
  const records: TextRecord[] = [{ words: [], settings: {} }];
  for (const [piece, name, value] of text.matchAll(PIECE)) {
    const { words, settings } = records.at(-1)!;
    if (piece === ";") records.push({ words: [], settings: {} });
    else if (!name) words.push(piece);
    else {
      try {
        settings[name] = JSON.parse(value);
      } catch {
        return undefined;
      }
      if (!IS[types[name]]?.(settings[name])) return undefined;
    }
  }
  return records.filter(({ words, settings }) => words.length || Object.keys(settings).length);
}
