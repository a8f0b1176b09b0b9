import { useSignal } from "@preact/signals";
import { accessToken } from "../../api/http.ts";
import { can } from "../../api/backend.ts";
import { Needs } from "../needs.tsx";
import { catalogue } from "../../selection/catalogue.ts";
import { perform } from "../../selection/resource.ts";
import { shown } from "../../selection/shown.ts";
import { saveFile } from "../../basics/save.ts";
import { HeaderMenu } from "../header_menu.tsx";
import { curlLines, pythonLines } from "./snippets.ts";
import { csvFile, type Source } from "./sources.ts";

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

/** A section's data, as a file and as the lines that fetch it. */
export function DataOffer({ sources }: { sources: Source[] }) {
  const chosen = useSignal(0);
  const source = sources[chosen.value] ?? sources[0];
  const { model } = shown.value!;
  const folder = catalogue.value?.folders?.[source.recipe.model];
  const stem = source.label.match(/[\w.]+/g)!.join("-");
  const asJson = async () => new Blob([JSON.stringify(await source.load())]);
  const save = (format?: "npy") =>
    perform(async () =>
      saveFile(`${stem}.${format ?? "json"}`, await (source.file ?? asJson)(format))
    );
  const saveCsv = () => perform(async () => saveFile(`${stem}.csv`, await csvFile(source)));
  const file = `${stem}.${source.file ? "npy" : "json"}`;
  return (
    <HeaderMenu
      name="data-offer"
      icon="save"
      label="Get this data"
      title="Get this data: as a file, in Python or with curl"
    >
      <header>
        {sources.length === 1 ? <code>{source.label}</code> : (
          <select
            aria-label="Which data"
            onChange={(event) => (chosen.value = event.currentTarget.selectedIndex)}
          >
            {sources.map(({ label }, at) => (
              <option key={at} selected={at === sources.indexOf(source)}>{label}</option>
            ))}
          </select>
        )}
        {source.file && (
          <button type="button" class="button small" onClick={() => save("npy")}>
            Save .npy
          </button>
        )}
        <button type="button" class="button small" onClick={() => save()}>Save JSON</button>
        <Needs ability="tabulate">
          <button type="button" class="button small" onClick={saveCsv}>Save CSV</button>
        </Needs>
      </header>
      <Snippet language="Python" code={pythonLines(source, { ...model, folder })} />
      {can("tabulate") && (
        <Snippet
          language="curl"
          code={curlLines({ origin: location.origin, accessToken }, source, file)}
        />
      )}
    </HeaderMenu>
  );
}
