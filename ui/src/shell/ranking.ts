/** Those that hold every typed word. The more of them are whole words of its label, the earlier one comes. */
export function ranked<T extends { label: string; place: string }>(commands: T[], query: string) {
  const typed = query.toLowerCase().split(" ").filter(Boolean);
  const wholeWords = ({ label }: T) => {
    const lower = label.toLowerCase();
    const words = [...lower.split(/[\s：]/), ...lower.split(/[\s：:/]/)];
    return typed.filter((word) => words.includes(word)).length;
  };
  return commands
    .filter(({ label, place }) =>
      typed.every((word) => `${label} ${place}`.toLowerCase().includes(word)),
    )
    .sort((a, b) => wholeWords(b) - wholeWords(a));
}
