import { useLayoutEffect, useRef } from "preact/hooks";

/** For a canvas: paints its first `count` pixels, as red, green, blue and opacity up to 255. */
export function usePixels(
  count: number,
  colourOf: (pixel: number) => number[],
  changes: unknown[],
) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const image = new ImageData(canvas.current!.width, canvas.current!.height);
    for (let pixel = 0; pixel < count; pixel++) image.data.set(colourOf(pixel), pixel * 4);
    canvas.current!.getContext("2d")!.putImageData(image, 0, 0);
  }, changes);
  return canvas;
}
