"""Taking what "Get this data" offers, in each of its forms."""

import csv
import io
import json
import re
import subprocess
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import Locator

# Each choice's lines and files. The files are caught on their way to the browser's downloads.
TAKE = """async (offer) => {
  const [choices, taken] = [offer.querySelector("select"), []];
  const { click } = HTMLAnchorElement.prototype, { createObjectURL } = URL;
  HTMLAnchorElement.prototype.click = () => {};
  for (let at = 0; at < (choices?.length ?? 1); at++) {
    if (choices) choices.selectedIndex = at;
    choices?.dispatchEvent(new Event("change"));
    await new Promise((drawn) => setTimeout(drawn));
    const files = {};
    for (const button of offer.querySelectorAll("header button")) {
      if (!button.textContent.startsWith("Save")) continue;
      const file = await new Promise((saved, failed) => {
        setTimeout(() => failed(new Error(`${button.textContent} saved nothing.`)), 30000);
        URL.createObjectURL = (blob) => (saved(blob), "");
        button.click();
      });
      const bytes = new Uint8Array(await file.arrayBuffer());
      files[button.textContent] = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
    }
    taken.push({ files, lines: [...offer.querySelectorAll("pre")].map((pre) => pre.textContent) });
  }
  [HTMLAnchorElement.prototype.click, URL.createObjectURL] = [click, createObjectURL];
  return taken;
}"""


def taken(section: Locator, folder: Path) -> list[dict[str, np.ndarray]]:
    """For each choice, the numbers in each form."""
    choices = []
    for choice in section.locator(".data-offer").evaluate(TAKE):
        python, curl = choice["lines"]
        files = {name: text.encode("latin-1") for name, text in choice["files"].items()}
        subprocess.run(["sh", "-ec", curl], cwd=folder, check=True)
        files["curl"] = (
            folder / re.findall(r"^curl -s (?:\S+ )?-o (\S+)", curl, re.M)[-1]
        ).read_bytes()
        exec(re.sub(r"\nplot\..*", "", python), variables := {})
        forms = {name: _read(name, data) for name, data in files.items()}
        choices.append(forms | {"Python": _array(variables["values"])})
    return choices


def _read(form: str, data: bytes) -> np.ndarray:
    if data.startswith(b"\x93NUMPY"):
        return np.load(io.BytesIO(data))
    if form != "Save CSV":
        answer = json.loads(data)
        return _array(np.array(answer["values"], float) if "shape" in answer else answer)
    text = re.sub(r"(?<=,)(True|False)\b", r'"\1"', data.decode("utf-8-sig"))
    header, *rows = csv.reader(io.StringIO(text), quoting=csv.QUOTE_NONNUMERIC)
    # A tensor's columns of values, without those that index them.
    values = [at for at, name in enumerate(header) if re.match(r"(?!factor|value )\w+ \d", name)]
    values = values or ([len(header) - 1] if header[-1] == "value" else range(len(header)))
    return _array([[row[at] for at in values] for row in rows])


def _array(value: Any) -> np.ndarray:
    """An array as it is, and of anything else, every number in it."""
    if isinstance(value, np.ndarray | np.number | int | float):
        return np.asarray(value, float)
    if is_dataclass(value) or hasattr(value, "mlps"):
        value = {name: own for name, own in vars(value).items() if not name.startswith("_")}
    if isinstance(value, dict):
        value = list(value.values())
    items = value if isinstance(value, list | tuple) else []
    return np.concatenate([[], *(_array(item).ravel() for item in items)])
