"""Each command's time from start to exit, on GPT-2, with a short and a long prompt."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

LENGTHS = (14, 1024)
COMMANDS = {
    "`run`": "run --file prompt.txt",
    "`run --save`, the patterns": "run --file prompt.txt --save run.npz --only *.pattern",
    "`run --save`, everything": "run --file prompt.txt --save run.safetensors",
    "`generate`, 20 tokens": "generate --file shorter.txt --max-tokens 20 --seed 0",
    "`block`, writing the reference": "block --tokens {tokens} --out reference",
    "`export`": "export --file prompt.txt",
}


def once(command: str, tokens: int) -> tuple[float, str]:
    """Its seconds, and what came of it."""
    with TemporaryDirectory() as folder:
        for name, count in ("prompt", tokens), ("shorter", min(tokens, 1000)):
            Path(folder, f"{name}.txt").write_text(" word" * count)
        words = [sys.executable, "-m", "exploded_app", *command.format(tokens=tokens).split()]
        start = perf_counter()
        status = subprocess.run(words, cwd=folder, capture_output=True).returncode
        seconds = perf_counter() - start
        size = sum(file.stat().st_size for file in Path(folder).rglob("*"))
    return seconds, ", refused" if status else f", {size / 1e6:,.1f} MB" * (size > 10**5)


def measured(command: str, tokens: int) -> str:
    seconds, outcome = sorted(once(command, tokens) for _ in range(3))[1]
    return f"{seconds:.1f} s{outcome}"


if __name__ == "__main__":
    print("| | " + " | ".join(f"{length:,} tokens" for length in LENGTHS) + " |\n|---|---|---|")
    for name, command in COMMANDS.items():
        print(f"| {name} | " + " | ".join(measured(command, n) for n in LENGTHS) + " |", flush=True)
