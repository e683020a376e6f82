import type { Api, ApiSettings, Profile } from "../api/bindings";
import { APIS, options } from "../lib/labels";

export const BLANK_PROFILE: Profile = {
  name: "",
  baseUrl: "",
  model: "",
  preferredApi: null,
  servesOnlyPreferred: false,
  apis: {},
  extras: [],
};

export function withApi(profile: Profile, api: Api, settings: Partial<ApiSettings>): Profile {
  return {
    ...profile,
    apis: {
      ...profile.apis,
      [api]: { baseUrl: null, model: null, keyHeader: "bearer", ...profile.apis[api], ...settings },
    },
  };
}

function originOf(url: string) {
  return /^https?:\/\/[^/]+/i.exec(url.trim())?.[0].toLowerCase();
}

/** An API's own address goes when the base URL has left its origin, since the key must not follow it there. */
export function withoutOtherOrigins(profile: Profile): Profile {
  const origin = originOf(profile.baseUrl);
  let cleared = profile;
  for (const [api] of options(APIS)) {
    const own = profile.apis[api]?.baseUrl;
    if (own && origin && originOf(own) !== origin)
      cleared = withApi(cleared, api, { baseUrl: null });
  }
  return cleared;
}

/** What the user has typed stays. A name or a model that came from an earlier preset does not. */
export function withPreset(profile: Profile, preset: Profile, presets: Profile[]): Profile {
  const typed = (field: "name" | "model") =>
    presets.some((known) => known[field] === profile[field]) ? "" : profile[field];
  return { ...preset, name: typed("name") || preset.name, model: typed("model") || preset.model };
}

export function hasAdvancedSettings({ apis, extras, servesOnlyPreferred }: Profile) {
  return servesOnlyPreferred || Object.keys(apis).length > 0 || extras.length > 0;
}
