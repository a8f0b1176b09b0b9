/** A sentence, with the tokens that it quotes in bold. */
export function Said({ children }: { children: string }) {
  const pieces = children.split(/(“.+?”)/);
  return <>{pieces.map((piece, at) => at % 2 ? <b key={at}>{piece}</b> : piece)}</>;
}
