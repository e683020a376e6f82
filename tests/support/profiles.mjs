// Saving a profile, and the clients' files that a switch changes.

export const PROVIDERS = ".cline/data/settings/providers.json";
export const [STATE, SECRETS] = [".cline/data/globalState.json", ".cline/data/secrets.json"];

export const addProfile = (box, name, url, more = "") =>
  box.ok(`profile add ${name} --base-url ${url} --model model-${name} --key-stdin${more}`, {
    input: `plainkey${name}${name}\n`,
  });
