/** Counts the time that someone spends at work on each item: not idle, and not in another tab. */

const IDLE_SECONDS = 60;

export class ActiveTime {
  /** @type {{activeSeconds: number} | null} */
  #item = null;
  #since = 0;

  constructor() {
    for (const type of ["keydown", "pointerdown", "pointermove", "wheel"]) {
      addEventListener(type, () => this.tick(), { capture: true, passive: true });
    }
    addEventListener("blur", () => this.#pause());
    document.addEventListener("visibilitychange", () => this.#pause());
  }

  /** @param {{activeSeconds: number} | null} item */
  turnTo(item) {
    this.tick();
    this.#item = item;
  }

  /** A sign of life: the time since the last one counts, unless it was a break. */
  tick() {
    const now = performance.now();
    const seconds = (now - this.#since) / 1000;
    if (this.#item && seconds <= IDLE_SECONDS) this.#item.activeSeconds += seconds;
    this.#since = now;
  }

  #pause() {
    this.tick();
    this.#since = -Infinity;
  }
}
