const ESCAPED_BYTES = /(?:\\x[89A-F][0-9A-F])+/g;

/** Add a token's text. Its `\xE4` bytes become a character once they complete one. */
export function appendText(text: string, token: string): string {
  if (!token.match(ESCAPED_BYTES)) return text + token;
  const start = text.search(`(?:${ESCAPED_BYTES.source})?$`);
  return text.slice(0, start) + (text.slice(start) + token).replace(ESCAPED_BYTES, (bytes) => {
    const values = bytes.split("\\x").slice(1).map((hex) => parseInt(hex, 16));
    const decoded = new TextDecoder().decode(Uint8Array.from(values));
    return decoded.includes("\ufffd") ? bytes : decoded;
  });
}
