// Requests to the server that sent this page.

/** A failure whose message is written for the caller. */
export class Refusal extends Error {
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

export const UNREACHABLE = "The server can't be reached. Check that it is still running.";

/** GET `path`, or POST `body` to it. */
export async function request(path, body) {
  const response = await fetch(path, body === undefined ? {} : { method: "POST", body }).catch(() => {
    throw new Refusal(UNREACHABLE);
  });
  if (!response.ok) {
    // Our own refusals are plain sentences. Anything else is a proxy's error page.
    const ours = response.headers.get("Content-Type")?.startsWith("text/plain");
    throw new Refusal(ours ? await response.text() : UNREACHABLE, response.status);
  }
  return response.status === 204 ? null : response.json();
}
