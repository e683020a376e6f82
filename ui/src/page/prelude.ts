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

function tellHost(error: string) {
  window.parent.postMessage({ mcplumbScriptError: error }, "*");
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

if (window !== window.top && window.parent === window.top) {
  // WebKit says no more than "Script error." to a sandboxed page.
  window.addEventListener("error", ({ message, lineno }) => {
    tellHost(lineno ? `${message} (line ${lineno})` : message);
  });
  window.addEventListener("unhandledrejection", ({ reason }) => tellHost(String(reason)));
}
