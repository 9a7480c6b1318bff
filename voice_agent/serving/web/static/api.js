// Requests to the server that sent this page.

/** A failure whose message is written for the caller. */
export class Refusal extends Error {
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

export const UNREACHABLE = "The server can't be reached. Check your connection.";
export const BUSY = "All our lines are busy. Please try again in a moment.";
const PATIENCE_MS = 10_000;

/** GET `path`, or POST `body` to it. */
export async function request(path, body) {
  const method = body === undefined ? "GET" : "POST";
  const response = await fetch(path, { method, body, signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => {
    throw new Refusal(UNREACHABLE);
  });
  if (!response.ok) {
    // Our own refusals are plain sentences. Anything else is a proxy's error page.
    const ours = response.headers.get("Content-Type")?.startsWith("text/plain");
    throw new Refusal(ours ? await response.text() : UNREACHABLE, response.status);
  }
  return response.status === 204 ? null : response.json();
}
