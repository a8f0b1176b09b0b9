/** The server writes commands between backticks. */
export function Message({ text }: { text: string }) {
  return (
    <>
      {text.split(/`([^`]+)`/).map((piece, at) => (at % 2 ? <code key={at}>{piece}</code> : piece))}
    </>
  );
}
