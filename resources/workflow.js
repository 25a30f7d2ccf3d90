// What a workflow's script is given. `send` is its only way out, and takes one line of JSON.
(function (send, constraints) {
  "use strict";
  const { stringify, parse } = JSON;
  const waiting = new Map();
  let lastId = 0;
  let readMeta = () => undefined;

  const tell = (message) => send(stringify(message));
  const words = (value) => (typeof value === "string" ? value : stringify(value) ?? String(value));
  const reason = (error) => (error instanceof Error ? error.message : words(error));
  const frozen = (value) => {
    if (value && typeof value === "object") Object.values(value).forEach(frozen);
    return Object.freeze(value);
  };
  const call = (message) =>
    new Promise((resolve, reject) => {
      waiting.set(++lastId, { resolve, reject });
      tell({ ...message, id: lastId });
    });

  function plannedPhases() {
    try {
      return Array.from(readMeta().phases, (it) => words(it.title ?? it));
    } catch {
      return []; // There is no `meta`, or not yet.
    }
  }

  function rendered(value) {
    if (typeof value !== "object") return String(value);
    const sections = Array.isArray(value)
      ? value.map((it, at) => [`result ${at + 1}`, it])
      : Object.entries(value);
    return sections.map(([title, it]) => `## ${title}\n\n${words(it)}`).join("\n\n");
  }

  Object.assign(globalThis, {
    CONSTRAINTS: frozen(parse(constraints)),
    async agent(first, second) {
      const hasRole = typeof second === "string";
      const [prompt, options] = hasRole ? [second, { role: first }] : [first, second ?? {}];
      if (typeof prompt !== "string" || !prompt.trim()) throw new TypeError("agent needs a prompt");
      const role = words(options.agentType ?? options.role ?? "execution");
      return call({ kind: "agent", name: role, text: prompt, label: words(options.label ?? "") });
    },
    async tool(name, args) {
      return call({ kind: "tool", name: words(name), text: stringify(args ?? {}) });
    },
    async parallel(jobs, options) {
      if (!Array.isArray(jobs) || jobs.some((it) => typeof it !== "function")) {
        throw new TypeError("parallel needs an array of functions, such as () => agent(…)");
      }
      const results = new Array(jobs.length);
      let next = 0;
      async function lane() {
        while (next < jobs.length) {
          const at = next++;
          try {
            results[at] = await jobs[at]();
          } catch (error) {
            results[at] = { __failed: true, error: reason(error) };
          }
        }
      }
      const lanes = Math.min(Math.max(Math.floor(options?.concurrency) || 8, 1), jobs.length);
      await Promise.all(Array.from({ length: lanes }, lane));
      return results;
    },
    phase: (name) => void tell({ kind: "phase", text: words(name), planned: plannedPhases() }),
    log: (...values) => void tell({ kind: "log", text: values.map(words).join(" ") }),
  });

  return function receive(line) {
    const message = parse(line);
    if (message.script !== undefined) {
      const AsyncFunction = (async () => {}).constructor;
      const body = `arguments[0](() => meta); ${message.script}`;
      (async () => {
        const value = await new AsyncFunction(body)((read) => (readMeta = read));
        if (value === undefined || value === null) throw new Error("the script returned nothing");
        tell({ kind: "result", text: rendered(value) });
      })().catch((error) => {
        const text = error instanceof Error ? `${error.name}: ${error.message}` : words(error);
        tell({ kind: "error", text, name: words(error?.stack ?? "") });
      });
    } else {
      const { resolve, reject } = waiting.get(message.id);
      waiting.delete(message.id);
      if (message.failed) reject(new Error(message.text));
      else resolve(message.text);
    }
  };
});
