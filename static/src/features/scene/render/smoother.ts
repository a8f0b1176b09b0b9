/** In software, antialiasing triples a frame's time. So there it waits until the picture rests. */

import {
  Box2,
  type Camera,
  Mesh,
  PlaneGeometry,
  type Scene,
  ShaderMaterial,
  Vector4,
  type WebGLRenderer,
  WebGLRenderTarget,
} from "three";
import { delay } from "../../../basics/waiting.ts";

const POLL_MS = 8;

let software: boolean | undefined;

/** A context's antialiasing is fixed when it is made, so another context is asked first. */
export function inSoftware(): boolean {
  if (software !== undefined) return software;
  const gl = Object.assign(document.createElement("canvas"), { width: 1, height: 1 })
    .getContext("webgl2", { antialias: false });
  const about = gl?.getExtension("WEBGL_debug_renderer_info");
  const name = gl?.getParameter(about?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER);
  gl?.getExtension("WEBGL_lose_context")?.loseContext();
  return software = /swiftshader|llvmpipe|software|basic render/i.test(name);
}

const scissorOf = ({ min, max }: Box2) => new Vector4(min.x, min.y, max.x - min.x, max.y - min.y);

/** It needs a canvas that keeps its picture. Areas are in its pixels, from the bottom left. */
export class Smoother {
  readonly #rough = new Box2();
  readonly #fine = new WebGLRenderTarget(1, 1, { samples: 4, resolveDepthBuffer: false });
  readonly #copy = new Mesh(
    new PlaneGeometry(2, 2),
    new ShaderMaterial({
      uniforms: { fine: { value: this.#fine.texture } },
      depthTest: false,
      vertexShader: "void main() { gl_Position = vec4(position, 1.0); }",
      fragmentShader: `uniform sampler2D fine;
        void main() { gl_FragColor = texelFetch(fine, ivec2(gl_FragCoord.xy), 0); }`,
    }),
  );

  constructor(readonly renderer: WebGLRenderer, readonly scene: Scene, readonly eye: Camera) {
    this.#copy.frustumCulled = false;
    this.#fine.scissorTest = true;
    renderer.setScissorTest(true);
    renderer.autoClear = false; // A scene's background clears by itself.
  }

  get owed(): boolean {
    return !this.#rough.isEmpty();
  }

  /** Draws this area at once, with jagged edges. */
  sketch(area: Box2): void {
    if (area.isEmpty()) return;
    this.#rough.union(area);
    this.renderer.setScissor(scissorOf(area));
    this.renderer.render(this.scene, this.eye);
    this.renderer.getContext().flush(); // It is drawn while the page is laid out.
  }

  /** A canvas holds the page up until it is drawn, so with a signal it is drawn elsewhere first. */
  async smooth(abort?: AbortSignal): Promise<void> {
    if (!this.owed) return;
    const { renderer, scene, eye } = this;
    this.#fine.setSize(renderer.domElement.width, renderer.domElement.height);
    this.#fine.scissor = scissorOf(this.#rough);
    renderer.setRenderTarget(this.#fine);
    renderer.render(scene, eye);
    renderer.setRenderTarget(null);
    if (abort) await this.#finished(abort);
    renderer.setScissor(this.#fine.scissor);
    renderer.render(this.#copy, eye);
    this.#rough.makeEmpty();
  }

  async #finished(abort: AbortSignal): Promise<void> {
    const gl = this.renderer.getContext() as WebGL2RenderingContext;
    const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0)!;
    gl.flush();
    try {
      do await delay(POLL_MS, abort); while (
        gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.UNSIGNALED
      );
    } finally {
      gl.deleteSync(fence);
    }
  }
}
