import { useQuery } from "@tanstack/react-query";
import { type ComponentProps, useId, useState } from "react";
import { Input } from "../../components/Form";
import { useDebounced } from "../../lib/hooks";

/** An input that asks the server for completions while it has the focus. */
export function Suggesting({
  suggest,
  ...input
}: ComponentProps<typeof Input> & { suggest: (typed: string) => Promise<string[]> }) {
  const id = useId();
  const [focused, setFocused] = useState(false);
  const typed = useDebounced(input.value, 200);
  const { data } = useQuery({
    queryKey: ["suggest", id, typed],
    queryFn: () => suggest(typed),
    enabled: focused,
  });
  return (
    <>
      <Input
        list={id}
        onFocus={() => setFocused(true)}
        onBlur={() => setFocused(false)}
        {...input}
      />
      <datalist id={id}>
        {data?.map((value, index) => (
          <option key={index} value={value} />
        ))}
      </datalist>
    </>
  );
}
