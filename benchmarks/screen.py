"""From a prompt to its attention threads on screen: the page, beside transformers and BertViz."""

import random
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import bertviz
import torch
import transformers
from playwright.sync_api import Browser, Page

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from browser.chromium import chromium
from browser.screen import settle, visit
from browser.servers import serving

GPT2 = "openai-community/gpt2"
WORDS = (
    "the cat sat on a mat and then it ran to see her old friend who had some food"  # A token each.
)
PAINTED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
APPEARS = """(selector) => new Promise((done) => {
    const look = () => document.querySelector(selector) && (watcher.disconnect(), done());
    const watcher = new MutationObserver(look);
    watcher.observe(document, { subtree: true, childList: true, attributes: true });
    look();
})"""
WINDOW = {"width": 1440, "height": 900}

# BertViz loads these from a CDN, and here gets them from disk. npm's oldest jQuery 2 is 2.1.0.
CDN = "https://cdnjs.cloudflare.com/ajax/libs"
LIBRARIES = {
    "require.js/2.3.6/require.min": ("requirejs@2.3.6", "requirejs/require"),
    "d3/5.7.0/d3.min": ("d3@5.7.0", "d3/dist/d3.min"),
    "jquery/2.0.0/jquery.min": ("jquery@2.1.0", "jquery/dist/jquery.min"),
}


def prompt(tokens: int) -> str:
    """It shares no prefix with an earlier one, which the server would reuse."""
    return " ".join([str(random.randrange(100)), *random.choices(WORDS.split(), k=tokens - 1)])


def ours(page: Page, tokens: int) -> tuple[float, float, int]:
    """Seconds to the threads and to their antialiasing, and bytes until the page has settled."""
    earlier = page.locator(".app").get_attribute("data-run")
    drawn = f".app:not([data-run='{earlier}']) .stage[data-threads=true]"
    page.evaluate("performance.clearResourceTimings()")
    start = perf_counter()
    page.get_by_role("textbox", name="Prompt").fill(prompt(tokens))
    page.evaluate(APPEARS, drawn)
    page.evaluate(PAINTED)
    seconds = perf_counter() - start
    page.evaluate(APPEARS, ".stage-canvas[data-rough=false]")
    smooth = perf_counter() - start
    settle(page)
    page.wait_for_timeout(500)
    sizes = page.evaluate("performance.getEntriesByType('resource').map((r) => r.transferSize)")
    return seconds, smooth, sum(sizes)


class BertViz:
    def __init__(self, browser: Browser, folder: Path) -> None:
        self.browser, self.file = browser, folder / "view.html"
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(GPT2)
        self.model = transformers.AutoModel.from_pretrained(GPT2, attn_implementation="eager")
        (folder / "package.json").write_text("{}")
        packages = [f"npm:{package}" for package, _ in LIBRARIES.values()]
        subprocess.run([ROOT / ".venv/bin/deno", "add", "-q", *packages], cwd=folder, check=True)

    def __call__(self, tokens: int) -> tuple[float, int]:
        with self.browser.new_page(viewport=WINDOW) as page:
            page.set_default_timeout(300_000)
            start = perf_counter()
            ids = self.tokenizer(prompt(tokens), return_tensors="pt").input_ids
            attention = self.model(ids, output_attentions=True).attentions
            words = self.tokenizer.convert_ids_to_tokens(ids[0])
            html = bertviz.head_view(attention, words, html_action="return").data
            for remote, (_, local) in LIBRARIES.items():
                html = html.replace(f"{CDN}/{remote}", f"node_modules/{local}")
            size = self.file.write_text(html, "utf-8")
            page.goto(self.file.as_uri())
            page.evaluate(APPEARS, "#vis line")
            page.evaluate(PAINTED)
            return perf_counter() - start, size


def main() -> None:
    torch.set_grad_enabled(False)
    print("| Tokens | Ours | BertViz | Ratio | Ours, antialiased | Bytes, ours | BertViz |")
    print("|---" * 7 + "|")
    with serving() as server, chromium() as browser, TemporaryDirectory() as folder:
        page, peer = browser.new_page(viewport=WINDOW), BertViz(browser, Path(folder))
        visit(page, server)
        ours(page, 10), peer(10)
        for tokens, rounds in (14, 7), (128, 3), (256, 1):
            turns = [(*ours(page, tokens), *peer(tokens)) for _ in range(rounds)]
            seconds, smooth, size, peer_seconds, peer_size = map(median, zip(*turns, strict=True))
            print(
                f"| {tokens} | {seconds:.2f} s | {peer_seconds:.2f} s "
                f"| {peer_seconds / seconds:.1f}x | {smooth:.2f} s | {size / 1e6:.2f} MB "
                f"| {peer_size / 1e6:.1f} MB |",
                flush=True,
            )


if __name__ == "__main__":
    main()
