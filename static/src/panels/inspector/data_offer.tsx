import { useSignal } from "@preact/signals";
import { useId } from "preact/hooks";
import { fetchTensorFile, tensorPath } from "../../api/client.ts";
import { Icon } from "../../controls/icon.tsx";
import { perform } from "../../state/resource.ts";
import { shown } from "../../state/shown.ts";
import { curlLines, pythonLines } from "./snippets.ts";

function Snippet({ language, code }: { language: string; code: string }) {
  const copied = useSignal<string | null>(null);
  const copy = async () => {
    await navigator.clipboard.writeText(code);
    copied.value = code;
  };
  return (
    <figure class="snippet" aria-label={language}>
      <figcaption>
        {language}
        {/* Browsers give the clipboard only to localhost and HTTPS. */}
        {isSecureContext && (
          <button type="button" class="quiet" onClick={() => perform(copy)}>
            {copied.value === code ? "Copied" : "Copy"}
          </button>
        )}
      </figcaption>
      <pre tabIndex={0}>{code}</pre>
    </figure>
  );
}

function saveAs(file: Blob, name: string): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** A tensor of the shown run, or a slice of it, as a file and as the lines that fetch it. */
export function DataOffer({ name, index }: { name: string; index?: string }) {
  const id = useId();
  const { run, recipe } = shown.value!;
  if (!run) return null;
  const stem = [name, ...index?.match(/\d+/g) ?? []].join("-");
  const path = tensorPath(run, name, { index }, "npy");
  const save = (format?: "npy") =>
    perform(async () =>
      saveAs(await fetchTensorFile(run, name, { index }, format), `${stem}.${format ?? "json"}`)
    );
  return (
    <>
      <button
        type="button"
        class="quiet data-button"
        popovertarget={id}
        aria-label="Get this data"
        title="Get this data: as a file, in Python or with curl"
      >
        <Icon name="save" />
      </button>
      <div id={id} popover="auto" class="popover data-offer">
        <header>
          <code>{name}{index && `[${index}]`}</code>
          <button type="button" class="button small" onClick={() => save("npy")}>Save .npy</button>
          <button type="button" class="button small" onClick={() => save()}>Save JSON</button>
        </header>
        <Snippet language="Python" code={pythonLines(recipe, name, index)} />
        <Snippet language="curl" code={curlLines(location.origin, recipe, path, `${stem}.npy`)} />
      </div>
    </>
  );
}
