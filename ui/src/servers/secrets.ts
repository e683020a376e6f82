import { keepPreviousData } from "@tanstack/react-query";
import type { Pair } from "../api/bindings";
import { useCommand } from "../api/client";

/** Tells by its index whether a pair's value is a secret. Until the answer is in, all are. */
export function useSecrets(pairs: Pair[]) {
  const { data } = useCommand(
    "servers.secrets_among",
    { pairs },
    { placeholderData: keepPreviousData, gcTime: 0 },
  );
  return (index: number) => data === undefined || data[index] === true;
}
