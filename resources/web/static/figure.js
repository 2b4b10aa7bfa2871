// Draws a take on a canvas, in perspective. Lengths are centimetres, and Y is up.

const HOME = { yaw: 0.6, pitch: 0.22, zoom: 1 };
const FOCAL = 1.7;
const GRID_LINES = 8;
const STEADYING_SECONDS = 0.4;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export class Figure {
  #view = { ...HOME };

  constructor(canvas) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
    new ResizeObserver(() => this.draw()).observe(canvas);
    matchMedia("(prefers-color-scheme: light)").addEventListener("change", () => this.draw());
    this.#followPointers();
  }

  /** sketch: the server's answer, or null for an empty stage. */
  show(sketch) {
    this.sketch = sketch;
    if (sketch) {
      const bytes = Uint8Array.from(atob(sketch.positions), (letter) => letter.charCodeAt(0));
      this.positions = new Float32Array(bytes.buffer);
      this.#measure();
    }
    this.draw(0);
  }

  orbit(yaw, pitch) {
    this.#view.yaw += yaw;
    this.#view.pitch = clamp(this.#view.pitch + pitch, -0.3, 1.5);
    this.draw();
  }

  zoom(factor) {
    this.#view.zoom = clamp(this.#view.zoom * factor, 0.15, 8);
    this.draw();
  }

  reset() {
    this.#view = { ...HOME };
    this.draw();
  }

  /** sample: may lie between two of the sketch's. */
  draw(sample = this.sample) {
    const { canvas, pen, sketch } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.sample = sample;
    pen.clearRect(0, 0, width, height);
    if (!sketch) return;
    const style = getComputedStyle(canvas);
    const colour = (name) => style.getPropertyValue(`--${name}`);
    const target = this.#between(this.path, 1, 0, sample);
    const project = this.#camera(target, width, height);
    const points = sketch.sides.map((_, point) => this.#between(this.positions, sketch.sides.length, point, sample));
    const seen = points.map(project);
    const shadows = points.map(([x, , z]) => project([x, this.floor, z]));
    const thickness = clamp((Math.min(width, height) / 120) * this.#view.zoom, devicePixelRatio, 7 * devicePixelRatio);
    pen.lineCap = "round";
    this.#drawFloor(target, project, colour("floor"));
    pen.globalAlpha = 0.45;
    for (const [from, to] of sketch.bones) this.#line(shadows[from], shadows[to], colour("floor"), thickness);
    pen.globalAlpha = 1;
    const farthestFirst = sketch.bones.filter(([from, to]) => seen[from] && seen[to]).sort((a, b) => seen[b[1]][2] - seen[a[1]][2]);
    for (const [from, to] of farthestFirst) {
      this.#line(seen[from], seen[to], colour(sketch.sides[to]), thickness * (sketch.markers ? 0.3 : 1));
    }
    seen.forEach((at, point) => this.#line(at, at, colour(sketch.sides[point]), thickness * (sketch.markers ? 1.8 : 1.4)));
  }

  #line(from, to, colour, width) {
    if (!from || !to) return;
    const { pen } = this;
    Object.assign(pen, { strokeStyle: colour, lineWidth: width });
    pen.beginPath();
    pen.moveTo(from[0], from[1]);
    pen.lineTo(to[0] + 0.01, to[1]); // a line of no length would not be drawn
    pen.stroke();
  }

  #drawFloor(target, project, colour) {
    const step = 10 ** Math.round(Math.log10(this.size / 2)) / 2;
    const [x0, z0] = [target[0], target[2]].map((value) => Math.round(value / step) * step);
    for (let row = -GRID_LINES; row <= GRID_LINES; row++) {
      for (let column = -GRID_LINES; column <= GRID_LINES; column++) {
        const [x, z] = [x0 + row * step, z0 + column * step];
        const corner = project([x, this.floor, z]);
        for (const [dx, dz] of [[step, 0], [0, step]]) {
          const away = Math.hypot(x + dx / 2 - target[0], z + dz / 2 - target[2]) / (GRID_LINES * step);
          this.pen.globalAlpha = clamp(1 - away, 0, 1);
          if (away < 1) this.#line(corner, project([x + dx, this.floor, z + dz]), colour, devicePixelRatio);
        }
      }
    }
  }

  /** Gives a point's place on the canvas and its depth; null for one that is behind the camera or in a gap. */
  #camera(target, width, height) {
    const { yaw, pitch, zoom } = this.#view;
    const [distance, scale] = [(2.5 * this.size) / zoom, FOCAL * Math.min(width * 1.2, height)];
    return (point) => {
      const [x, y, z] = point.map((value, axis) => value - target[axis]);
      const [right, near] = [x * Math.cos(yaw) - z * Math.sin(yaw), x * Math.sin(yaw) + z * Math.cos(yaw)];
      const up = y * Math.cos(pitch) - near * Math.sin(pitch);
      const depth = distance - y * Math.sin(pitch) - near * Math.cos(pitch);
      return depth > distance / 20 ? [width / 2 + (right * scale) / depth, height / 2 - (up * scale) / depth, depth] : null;
    };
  }

  #between(values, count, point, sample) {
    const before = Math.floor(sample);
    const after = Math.min(Math.ceil(sample), this.sketch.samples - 1);
    return [0, 1, 2].map((axis) => {
      const [a, b] = [before, after].map((at) => values[(at * count + point) * 3 + axis]);
      return a + (b - a) * (sample - before);
    });
  }

  /** Finds the body's size, its floor, and a steady path for the camera. Medians ignore stray markers' moments. */
  #measure() {
    const { samples, sides, rate } = this.sketch;
    const boxes = Array.from({ length: samples }, (_, sample) => {
      const points = sides.map((_, point) => this.#between(this.positions, sides.length, point, sample));
      const seen = points.filter(([x]) => !Number.isNaN(x));
      const end = (pick) => [0, 1, 2].map((axis) => pick(...seen.map((point) => point[axis])));
      return seen.length ? { low: end(Math.min), high: end(Math.max) } : null;
    });
    const filled = boxes.filter(Boolean);
    const quantile = (share, of) => filled.map(of).sort((a, b) => a - b)[Math.floor(share * filled.length)] ?? 0;
    this.size = quantile(0.75, ({ low, high }) => Math.max(...high.map((value, axis) => value - low[axis]))) || 100;
    const lowest = quantile(0.1, ({ low }) => low[1]);
    this.floor = Math.abs(lowest) < this.size / 8 ? Math.min(lowest, 0) : lowest;
    let last = filled[0] ?? { low: [0, 0, 0], high: [0, 0, 0] };
    const centres = boxes.map((box) => (last = box ?? last).low.map((value, axis) => (value + last.high[axis]) / 2));
    const reach = Math.round(STEADYING_SECONDS * rate);
    this.path = centres.flatMap((_, sample) => {
      const near = centres.slice(Math.max(sample - reach, 0), sample + reach + 1);
      return [0, 1, 2].map((axis) => near.reduce((sum, centre) => sum + centre[axis], 0) / near.length);
    });
  }

  /** One pointer orbits; two, or the wheel, zoom. */
  #followPointers() {
    const { canvas } = this;
    const down = new Map();
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      down.set(event.pointerId, event);
    });
    canvas.addEventListener("lostpointercapture", (event) => down.delete(event.pointerId));
    canvas.addEventListener("pointermove", (event) => {
      const before = down.get(event.pointerId);
      if (!before) return;
      down.set(event.pointerId, event);
      const other = [...down.values()].find((pointer) => pointer !== event);
      const apart = (pointer) => Math.hypot(pointer.clientX - other.clientX, pointer.clientY - other.clientY) || 1;
      if (other) this.zoom(apart(event) / apart(before));
      else this.orbit((before.clientX - event.clientX) / 150, (event.clientY - before.clientY) / 150);
    });
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(event.deltaY < 0 ? 1.1 : 1 / 1.1);
    }, { passive: false });
    canvas.addEventListener("dblclick", () => this.reset());
  }
}
