export interface ServerEvent {
  event: string;
  data: unknown;
}

/** The events of a `text/event-stream` body. `EventSource` cannot POST. */
export async function* readEvents(
  body: ReadableStream<Uint8Array<ArrayBuffer>>,
): AsyncGenerator<ServerEvent> {
  let unfinished = "";
  for await (const chunk of body.pipeThrough(new TextDecoderStream())) {
    const messages = (unfinished + chunk).split("\n\n");
    unfinished = messages.pop()!;
    for (const message of messages) {
      // Not `.` and `$`: they stop at U+2028, which a token's text can hold.
      const field = (name: string) => `\n${message}`.match(`\n${name}: ?([^\n]*)`)?.[1];
      const [event, data] = [field("event"), field("data")];
      if (event && data) yield { event, data: JSON.parse(data) };
    }
  }
}
