// Requests and elements. All text enters the page as textContent, so none of it can become markup.

const [FIRST_RETRY_MS, SLOWEST_RETRY_MS, REFUSED_RETRY_MS] = [1000, 10_000, 60_000];

export const byId = (id) => document.getElementById(id);

export function element(tag, text, className) {
  const made = document.createElement(tag);
  made.textContent = text;
  if (className) made.className = className;
  return made;
}

/** A page that nobody sees asks the server nothing, so the pause lasts until it is shown again. */
export async function pause(milliseconds) {
  await new Promise((wake) => setTimeout(wake, milliseconds));
  if (document.hidden) await new Promise((wake) => document.addEventListener("visibilitychange", wake, { once: true }));
}

/** The response, or an error whose message is for the user. While the server is busy, it tells `onBusy` and asks again. */
export async function request(path, signal, onBusy) {
  for (;;) {
    let response;
    try {
      response = await fetch(`api/${path}`, { signal });
    } catch (error) {
      throw signal?.aborted ? error : new Error("The server does not answer.");
    }
    if (response.ok) return response;
    if (response.status === 401) location.reload();
    const { error = `The server answered ${response.status}.` } = await response.json().catch(() => ({}));
    if (response.status !== 503 || !onBusy) throw Object.assign(new Error(error), { refused: response.status < 500 });
    onBusy();
    await pause(1000 * (response.headers.get("Retry-After") ?? 2));
  }
}

export const requestJson = async (...given) => (await request(...given)).json();

/**
 * Runs one job at a time: a new one aborts the last, whose errors are then dropped. A job that fails is tried again,
 * ever more slowly. With a limit on the tries, what the server has refused is not tried again.
 */
export class Latest {
  #controller;

  /** onError: gets the message, and whether another try will follow. */
  constructor(onError, tries = Infinity) {
    Object.assign(this, { onError, tries });
  }

  abort() {
    this.#controller?.abort();
  }

  async run(job) {
    this.abort();
    const { signal } = (this.#controller = new AbortController());
    for (let tried = 1; !signal.aborted; tried++) {
      try {
        return await job(signal);
      } catch ({ message, refused }) {
        if (signal.aborted) return;
        const again = tried < this.tries && !(refused && this.tries < Infinity);
        this.onError(again && !refused ? `${message} Trying again…` : message, again);
        if (!again) return;
        await pause(refused ? REFUSED_RETRY_MS : Math.min(FIRST_RETRY_MS * 2 ** (tried - 1), SLOWEST_RETRY_MS));
      }
    }
  }
}
