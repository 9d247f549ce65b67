// Every view is a link: #/view/id?name=value
import { signal } from "@preact/signals";

export type Params = Record<string, string | undefined>;

export interface Route {
  view: string;
  id: string | undefined;
  params: Params;
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function current(): Route {
  const [, view, id, query] = /^#\/([^/?]*)\/?([^?]*)\??(.*)/.exec(location.hash) ?? [];
  return {
    view: view || "now",
    id: id ? decoded(id) : undefined,
    params: Object.fromEntries(new URLSearchParams(query)),
  };
}

export const route = signal(current());
if (!history.state) history.replaceState({}, "");
addEventListener("hashchange", ({ oldURL }) => {
  // An entry that Back or Forward leads to already has its state.
  if (!history.state) history.replaceState({ from: new URL(oldURL).hash || link("now") }, "");
  route.value = current();
});

/** The address from which the person came to this one. It outlives a reload. */
export function cameFrom(): string | undefined {
  return history.state?.from;
}

export function link(view: string, id?: string, params: Params = {}): string {
  const query = String(
    new URLSearchParams(Object.entries(params).flatMap(([name, value]) => (value ? [[name, value]] : []))),
  );
  return `#/${view}${id ? `/${encodeURIComponent(id)}` : ""}${query && `?${query}`}`;
}

/** This view with other parameters. */
export function linkWith(params: Params): string {
  const { view, id, params: old } = route.value;
  return link(view, id, { ...old, ...params });
}

export function go(href: string, { replace = false } = {}): void {
  if (replace) history.replaceState(history.state, "", href);
  else history.pushState({ from: location.hash || link("now") }, "", href);
  route.value = current();
}

/** The memory view, with the list narrowed as it is now. */
export function memoryLink(id?: string, params: Params = {}): string {
  const { view, params: old } = route.value;
  const { q, kind, tag, status } = view === "memory" ? old : ({} as Params);
  return link("memory", id, { q, kind, tag, status, ...params });
}
