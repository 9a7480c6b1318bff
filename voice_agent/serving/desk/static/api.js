// Requests to the desk's server.

const UNREACHABLE = "The server can’t be reached. Check that it is still running.";

/** A failure whose message is written for staff. */
export class Refusal extends Error {
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

function refusal(status, type, text) {
  if (status === 401) dispatchEvent(new Event("locked"));
  // Our own refusals are plain sentences. Anything else is a proxy's error page.
  return new Refusal(type?.startsWith("text/plain") ? text : UNREACHABLE, status);
}

export async function request(method, path, body) {
  const response = await fetch(path, { method, body }).catch(() => {
    throw new Refusal(UNREACHABLE);
  });
  const type = response.headers.get("Content-Type");
  if (!response.ok) throw refusal(response.status, type, await response.text());
  return type?.startsWith("application/json") ? response.json() : null;
}

/** A tag for paths under `api/`, which escapes every value in them. */
export function api(parts, ...values) {
  return `api/${String.raw(parts, ...values.map(encodeURIComponent))}`;
}

export const get = (path) => request("GET", path);
export const send = (method, path, json) => request(method, path, JSON.stringify(json));

/** `fetch` cannot report an upload's progress. */
export function upload(file, onProgress) {
  return new Promise((resolve, reject) => {
    const xhr = new XMLHttpRequest();
    xhr.open("PUT", api`uploads?name=${file.name}`);
    xhr.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    xhr.onerror = () => reject(new Refusal(UNREACHABLE));
    xhr.onload = () => {
      if (xhr.status < 300) resolve();
      else reject(refusal(xhr.status, xhr.getResponseHeader("Content-Type"), xhr.responseText));
    };
    xhr.send(file);
  });
}
