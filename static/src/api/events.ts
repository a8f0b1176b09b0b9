import { lost } from "./patience.ts";

export interface ServerEvent {
  event: string;
  data: unknown;
}

/** Safari cannot iterate over a stream before version 27. */
async function* chunksOf(stream: ReadableStream<string>): AsyncGenerator<string> {
  const reader = stream.getReader();
  try {
    for (;;) {
      const { done, value } = await reader.read().catch(lost);
      if (done) return;
      yield value;
    }
  } finally {
    reader.cancel().catch(() => {}); // A stream that broke would only say so again.
  }
}

/** The events of a `text/event-stream` body. `EventSource` cannot POST. */
export async function* readEvents(
  body: ReadableStream<Uint8Array<ArrayBuffer>>,
): AsyncGenerator<ServerEvent> {
  let unfinished = "";
  for await (const chunk of chunksOf(body.pipeThrough(new TextDecoderStream()))) {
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
