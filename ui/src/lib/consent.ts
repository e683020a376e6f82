import { useEffect, useState } from "react";

/** Longer than a double click takes. */
const UNSEEN_MS = 600;

/** False just after a question appears, when a click or a key was still meant for whatever stood there before. */
export function useHasBeenSeen() {
  const [seen, setSeen] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSeen(true), UNSEEN_MS);
    return () => clearTimeout(timer);
  }, []);
  return seen;
}
