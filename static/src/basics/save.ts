export function saveFile(name: string, file: Blob): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

export const saveSvgText = (stem: string, text: string) =>
  saveFile(`${stem}.svg`, new Blob([text], { type: "image/svg+xml" }));
