interface Named {
  server: string;
  /** What tells it from a namesake. */
  place: string | null;
}

export function ServerName({ server, place }: Named) {
  return (
    <>
      {server}
      {place && <span className="muted">{` · ${place}`}</span>}
    </>
  );
}
