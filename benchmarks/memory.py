"""The peak resident memory of one GPT-2 server, under 60 requests at once of each kind in turn.

The kinds follow each other on the same server, so that what one leaves behind shows in the next.
"""

import argparse
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import httpx2 as httpx
import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from browser.servers import api, serving


def kinds(run, tokens):
    """For each kind: from a request's number, its path and its body. No two are the same."""

    def recipe(n, length, **more):
        return {"model": "gpt2", "ids": [n + 100, *range(1, length)], **more}

    def patched(n):
        edit = {"kind": "patch", "name": "probs", "index": f":,{n}", "source": {"ids": ids}}
        return {"model": "gpt2", "ids": ids, "edits": [edit]}

    def sweep(n):
        ids = [*range(1, 8), n + 100]
        pair = {"ids": ids, "source": {"ids": [*ids[:-1], 9]}, "toward": 5, "against": 6}
        return {"model": "gpt2", "kind": "patch_heads", "pairs": [pair]}

    def large(n):
        edit = {"kind": "add", "name": "logits", "value": [[0.5] * 50257] * 8}
        return recipe(n, 8, edits=[edit])

    ids, read = list(range(tokens)), f"runs/{run}/tensors"
    return {
        "probs, pooled": lambda n: (f"{read}/probs?fit=64,{n + 64}&format=npy", None),
        "probs, one column": lambda n: (f"{read}/probs?index=:,{n}", None),
        "patterns, pooled": lambda n: (f"{read}/blocks.*.attn.pattern?fit=12,12,8,{n + 8}", None),
        "json": lambda n: (f"{read}/logits?index={n}:{n + 8}", None),
        "csv": lambda n: (f"{read}/logits?index={n}:{n + 4}&format=csv", None),
        "npy": lambda n: (f"{read}/logits?index={n}:{n + 40}&format=npy", None),
        "weights": lambda n: (f"models/gpt2/weights/embed.weight?fit=64,{n + 8}", None),
        "prediction": lambda n: (f"runs/{run}/prediction?position={n}&search=a&top_p=0.9", None),
        "lens": lambda n: (f"runs/{run}/lens?position={n}&count=100", None),
        "lens table": lambda n: (f"runs/{run}/lens/table?start={n}&count=28", None),
        "attribution": lambda n: (f"runs/{run}/attribution/3/sources?toward={n}", None),
        "explanation": lambda n: (f"runs/{run}/explain/probs?index={n},5&terms=1000", None),
        "carried": lambda n: (f"runs/{run}/carried/{n % 12}?fit=12,{n + 1}", None),
        "vocabulary": lambda n: (f"models/gpt2/units/3/{n}?count=1000", None),
        "head roles": lambda n: ("models/gpt2/head-roles", None),
        "designs": lambda n: (f"design?blocks=256&encoder_blocks={256 - n}", None),
        "patches": lambda n: ("runs", patched(n)),
        "large recipes": lambda n: ("runs", large(n)),
        "short runs": lambda n: ("runs", recipe(n, 8)),
        "long runs": lambda n: ("runs", recipe(n, tokens)),
        "generations": lambda n: ("generate", recipe(n, 4, max_tokens=10, seed=n)),
        "sweeps": lambda n: ("sweeps", sweep(n)),
    }


def measure(client, server, request, count):
    """The statuses, with any error event as one, and the most bytes that were resident."""

    def ask(n):
        path, body = request(n)
        answer = client.request("POST" if body else "GET", path, json=body)
        return "error event" if b"event: error" in answer.content else answer.status_code

    peak = 0
    with ThreadPoolExecutor(count) as pool:
        answers = [pool.submit(ask, n) for n in range(count)]
        while wait(answers, timeout=0.005).not_done:
            peak = max(peak, server.memory_info().rss)
    return Counter(answer.result() for answer in answers), max(peak, server.memory_info().rss)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", default="0.7", help="The server's, in GB.")
    parser.add_argument("--tokens", type=int, default=128, help="In the run that is read.")
    parser.add_argument("--requests", type=int, default=60)
    parser.add_argument("only", nargs="*", help="Kinds of request. By default, all.")
    options = parser.parse_args()
    with serving(f"--memory={options.memory}") as url:
        (server,) = psutil.Process().children()
        run = api(url, "runs", {"model": "gpt2", "ids": list(range(options.tokens))})["id"]
        print(f"With the model and one run: {server.memory_info().rss / 1e9:.2f} GB")
        print("| Requests | Peak, GB | Afterwards | Answers | Seconds |")
        fresh = httpx.Limits(max_keepalive_connections=0)  # The server closes an idle one.
        with httpx.Client(
            base_url=f"{url}/api/", timeout=600, limits=fresh, verify=False
        ) as client:
            for kind, request in kinds(run, options.tokens).items():
                if kind in (options.only or [kind]):
                    start = time.perf_counter()
                    statuses, peak = measure(client, server, request, options.requests)
                    sizes = f"{peak / 1e9:.2f} | {server.memory_info().rss / 1e9:.2f}"
                    seconds = time.perf_counter() - start
                    print(f"| {kind} | {sizes} | {dict(statuses)} | {seconds:.0f} |", flush=True)


if __name__ == "__main__":
    main()
