import type { Token } from "../../api/types.ts";
import { visibleText, wordText } from "../../basics/visible.ts";

/** Text with its white space shown, as signs that are fainter than the letters. */
export function TokenText({ text, word }: { text: string; word?: boolean }) {
  const pieces = (word ? wordText : visibleText)(text).split(/([␣↵⇥])/);
  return (
    <span class="token-text" data-spaced={/^ \S/.test(text)} data-blank={!text.trim()}>
      {pieces.map((piece, at) =>
        at % 2 ? <span key={at} class={piece === "␣" ? "sign space" : "sign"}>{piece}</span> : piece
      )}
    </span>
  );
}

/** A token away from its neighbours. Part of a character is named for that character: 今 1/2. */
export function TokenName(
  { tokens, position, word }: { tokens: Token[]; position: number; word?: boolean },
) {
  const { text, character, start, stop } = tokens[position];
  return (
    <>
      <TokenText text={character ?? text} word={word} />
      {character !== null && <small class="piece">{position - start + 1}/{stop - start}</small>}
    </>
  );
}

export function Followed(props: { tokens: Token[]; position: number }) {
  return (
    <span class="followed">
      “<span>
        <TokenName {...props} word />
      </span>”
    </span>
  );
}

/** After its position, or another number. */
export function NumberedToken(props: { tokens: Token[]; position: number; number?: string }) {
  return (
    <>
      <code>{props.number ?? props.position}</code>
      <TokenName {...props} />
    </>
  );
}

/** The followed token, or another of its sequence. */
export const followed = (
  { tokens, position }: { tokens: Token[]; position: number },
  at = position,
) => <Followed tokens={tokens} position={at} />;
