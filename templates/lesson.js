// Opens a lesson's file: checks it, and unpacks the page, which finds its data in `lessonFile`.
{% include "theme.js" %}

addEventListener("DOMContentLoaded", async () => {
  const DAMAGED = "This lesson's file is damaged or incomplete. Get it again from its author.";
  const status = document.getElementById("lesson-status") ?? document.body;

  async function unpack(name) {
    try {
      const text = atob(document.getElementById(`blob-${name}`).textContent);
      const packed = new Uint8Array(text.length);
      for (let at = 0; at < text.length; at++) packed[at] = text.charCodeAt(at);
      const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
      return await new Response(stream).arrayBuffer();
    } catch {
      throw new Error(DAMAGED);
    }
  }

  const text = async (name) => new TextDecoder().decode(await unpack(name));

  /** The content policy knows each script by its hash. */
  async function add(tag, name, properties) {
    const element = Object.assign(document.createElement(tag), properties);
    element.textContent = await text(name);
    document.head.append(element);
  }

  try {
    if (!document.getElementById("lesson-end")) throw new Error(DAMAGED);
    const lesson = JSON.parse(document.getElementById("exploded-lesson").textContent);
    if (lesson.version > {{ version }}) {
      throw new Error(
        `This lesson has format version ${lesson.version}, and the page in its file reads up to ` +
          "{{ version }}. Export it again with a newer exploded.",
      );
    }
    const [index] = await Promise.all([text("index"), add("style", "style")]);
    const licences = document.getElementById("lesson-licences").content.textContent;
    globalThis.lessonFile = { ...JSON.parse(index), lesson, licences, unpack, add };
    await add("script", "page", { type: "module" });
    status.remove();
  } catch (error) {
    status.textContent = error instanceof SyntaxError ? DAMAGED : error.message;
  }
});
