// Requests and elements. All text enters the page as textContent, so none of it can become markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, text, className) {
  const made = document.createElement(tag);
  made.textContent = text;
  if (className) made.className = className;
  return made;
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
    if (response.status !== 503 || !onBusy) throw new Error(error);
    onBusy();
    await new Promise((wake) => setTimeout(wake, 1000 * (response.headers.get("Retry-After") ?? 2)));
  }
}

export const requestJson = async (...given) => (await request(...given)).json();

/** Runs one job at a time: a new one aborts the last, whose errors are then dropped. */
export class Latest {
  #controller;

  constructor(onError) {
    this.onError = onError;
  }

  abort() {
    this.#controller?.abort();
  }

  async run(job) {
    this.abort();
    const { signal } = (this.#controller = new AbortController());
    try {
      await job(signal);
    } catch (error) {
      if (!signal.aborted) this.onError(error.message);
    }
  }
}
