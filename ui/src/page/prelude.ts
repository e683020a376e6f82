// Runs in every frame of a page's window, before the page's own code. It can import nothing.

/** A sandboxed page has no storage, and many stop at that. This lasts until the page is reloaded. */
function storageInMemory(): Storage {
  const items: Record<string, string> = {};
  const methods = {
    get length() {
      return Object.keys(items).length;
    },
    key: (index: number) => Object.keys(items)[index] ?? null,
    getItem: (key: string) => (Object.hasOwn(items, key) ? items[key] : null),
    setItem(key: string, value: unknown) {
      items[key] = String(value);
    },
    removeItem(key: string) {
      delete items[key];
    },
    clear() {
      for (const key of Object.keys(items)) delete items[key];
    },
  };
  return Object.setPrototypeOf(items, methods);
}

/** What `RecordedTransport.ts` reads. */
function tellHost(report: { error: string } | { directive: string; address: string }) {
  window.parent.postMessage({ mcplumb: report }, "*");
}

/** The browser reports a blocked load to the workbench, but none of these. */
function reportWhatFails() {
  // WebKit says no more than "Script error." of a sandboxed page's script, unless that is a module.
  window.addEventListener("error", ({ message, lineno }) => {
    tellHost({ error: lineno ? `${message} (line ${lineno})` : message });
  });
  window.addEventListener("unhandledrejection", ({ reason }) =>
    tellHost({ error: String(reason) }),
  );

  window.addEventListener("click", (event) => {
    const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
    const isForOtherWindow = link?.href && link.target !== "" && link.target !== "_self";
    // A later listener may yet handle it.
    setTimeout(() => {
      if (isForOtherWindow && !event.defaultPrevented)
        tellHost({ directive: "navigation", address: link.href });
    });
  });
  onCall(window, "open", (url) => tellHost({ directive: "navigation", address: String(url) }));
  for (const address of ["alert", "confirm", "prompt"]) {
    onCall(window, address, () => tellHost({ directive: "sandbox", address }));
  }
  onCall(window, "eval", () => tellHost({ directive: "script-src", address: "eval" }));
  for (const name of ["compile", "compileStreaming", "instantiate", "instantiateStreaming"]) {
    onCall(globalThis.WebAssembly ?? {}, name, () =>
      tellHost({ directive: "script-src", address: "WebAssembly" }),
    );
  }
}

/** The function itself still runs, and fails as it would. */
function onCall(owner: object, name: string, listener: (first: unknown) => void) {
  const original: unknown = Reflect.get(owner, name);
  if (typeof original !== "function") return;
  Reflect.set(owner, name, (...args: unknown[]) => {
    listener(args[0]);
    return Reflect.apply(original, owner, args);
  });
}

if (window !== window.top) {
  // No content policy applies to WebRTC.
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection"]) {
    Reflect.deleteProperty(window, name);
  }
  for (const name of ["localStorage", "sessionStorage"]) {
    Object.defineProperty(window, name, { value: storageInMemory(), configurable: true });
  }
}

if (window !== window.top && window.parent === window.top) reportWhatFails();
