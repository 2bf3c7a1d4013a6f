import { html } from "./dom.js";
import { say } from "./words.js";

const keyName = "yoriai.key";

/** The gateway said no. Any other error is the network's. */
export class Refusal extends Error {
  /** @param {Problem} cause @param {boolean} passing whether to try again */
  constructor(cause, passing) {
    super(cause.message ?? cause.code);
    this.passing = passing;
  }
}

/**
 * Reads JSON, but keeps the digits of the numbers in arrays, which are tables' cells.
 * @template T @param {string} text @returns {T}
 */
function parse(text) {
  return JSON.parse(text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|([[,])(-?\d[\d.eE+-]*)/g, (match, before, digits) =>
    digits ? `${before}{"digits":"${digits}"}` : match));
}

/** Writes JSON, with the numbers that parse kept as they were. @param {unknown} value @returns {string} */
export function stringify(value) {
  return JSON.stringify(value).replace(/\{"digits":"([-+.\deE]+)"\}/g, "$1");
}

/** @type {Promise<void> | undefined} */
let asking;

/** Every refused request waits for the one dialog. @returns {Promise<void>} */
function askForKey() {
  asking ??= new Promise((resolve) => {
    const input = html("input", { type: "password", required: true, pattern: "\\s*[!-~]+\\s*", autocomplete: "off", "aria-label": "API key" });
    const form = html("form", {},
      html("h2", {}, say("API キーを入力してください", "Enter your API key")),
      html("p", {}, say("キーは、このタブを閉じるまでブラウザに保存されます。", "This browser keeps it until you close the tab.")),
      hasKey() && html("p", { class: "problem" }, say("このキーは使えません。", "That key was not accepted.")),
      input, html("button", { class: "primary" }, say("続ける", "Continue")));
    const dialog = document.body.appendChild(html("dialog", {}, form));
    dialog.addEventListener("close", () => dialog.isConnected && dialog.showModal());
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      sessionStorage.setItem(keyName, input.value.trim());
      dialog.remove();
      asking = undefined;
      resolve();
    });
    dialog.showModal();
  });
  return asking;
}

/** @returns {boolean} */
export const hasKey = () => sessionStorage.getItem(keyName) !== null;

/** @returns {void} */
export function forgetKey() {
  sessionStorage.removeItem(keyName);
  location.assign(location.pathname);
}

/** @param {string} path @param {RequestInit} [options] @returns {Promise<Response>} */
export async function call(path, options = {}) {
  for (;;) {
    const key = sessionStorage.getItem(keyName);
    const headers = new Headers(options.headers);
    if (key) headers.set("Authorization", `Bearer ${key}`);
    const response = await fetch(`api/v1/${path}`, { signal: AbortSignal.timeout(60_000), ...options, headers });
    if (response.ok) return response;
    if (response.status !== 401) {
      const body = await response.json().catch(() => ({}));
      throw new Refusal(body.error ?? { code: `HTTP ${response.status}` }, response.status >= 502);
    }
    if (key === sessionStorage.getItem(keyName)) await askForKey();
  }
}

/** @template T @param {string} path @returns {Promise<T>} */
export async function get(path) {
  return parse(await (await call(path)).text());
}

/** @param {Response} response @param {(event: Progress) => void} onProgress @returns {Promise<Answer | undefined>} */
async function readEvents(response, onProgress) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", piece; reader && !(piece = await reader.read()).done;) {
    const events = (rest + piece.value).split("\n\n");
    rest = events.pop() ?? "";
    for (const event of events) {
      const [, name, data] = /^event: (\w+)\ndata: (.*)$/s.exec(event) ?? [];
      if (name === "answer") return parse(data);
      if (name === "progress") onProgress(parse(data));
      if (name === "pending") onProgress({ event: "accepted" });
    }
  }
  return undefined;
}

/**
 * Asks a question, or follows a run by its id, to its answer. A broken connection is made again,
 * which is safe because the same id is the same run.
 * @param {Question | string} run @param {(event: Progress) => void} onProgress @param {AbortSignal} signal
 * @returns {Promise<Answer>}
 */
export async function follow(run, onProgress, signal) {
  for (let pause = 500; ; pause = Math.min(2 * pause, 8000)) {
    let message = say("接続が切れました。", "The connection was lost.");
    try {
      const response = typeof run === "string"
        ? await call(`runs/${encodeURIComponent(run)}/events`, { signal })
        : await call("runs", { method: "POST", body: stringify(run), headers: { Accept: "text/event-stream" }, signal });
      run = typeof run === "string" ? run : run.id;
      const answer = await readEvents(response, onProgress);
      if (answer) return answer;
    } catch (error) {
      if (signal.aborted || (error instanceof Refusal && !error.passing)) throw error;
      if (error instanceof Refusal) message = error.message;
    }
    onProgress({ event: "reconnecting", message });
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

/** @param {string} id @param {number} [result] @returns {Promise<void>} */
export async function downloadCSV(id, result) {
  const response = await call(`runs/${encodeURIComponent(id)}/csv${result === undefined ? "" : `?result=${result}`}`);
  const url = URL.createObjectURL(await response.blob());
  html("a", { href: url, download: `${id}${result === undefined ? "" : `-${result + 1}`}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

/** @returns {string} */
export const newID = () => Array.from(crypto.getRandomValues(new Uint8Array(8)), (byte) => byte.toString(16).padStart(2, "0")).join("");
