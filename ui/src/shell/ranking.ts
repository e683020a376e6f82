/** Those that hold every typed word. The more of them are whole words of its label, the earlier one comes. */
export function ranked<T extends { label: string; place: string }>(commands: T[], query: string) {
  const typed = query.toLowerCase().split(" ").filter(Boolean);
  const wholeWords = ({ label }: T) => {
    // An address is a word, and so is each part of it.
    const phrases = label.toLowerCase().split(/[\s：]/);
    const words = phrases.flatMap((phrase) => [phrase, ...phrase.split(/[:/]/)]);
    return typed.filter((word) => words.includes(word)).length;
  };
  return commands
    .filter(({ label, place }) =>
      typed.every((word) => `${label} ${place}`.toLowerCase().includes(word)),
    )
    .sort((a, b) => wholeWords(b) - wholeWords(a));
}
