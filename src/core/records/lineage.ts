// Works out, from the links between records, which are superseded, amended or in conflict.
import type { Lineage } from "./record.ts";

export interface Link {
  from: string;
  relation: "supersedes" | "amends";
  to: string;
}

function append(map: Map<string, string[]>, key: string, value: string): void {
  const list = map.get(key) ?? [];
  if (!list.includes(value)) list.push(value);
  map.set(key, list);
}

/** The strongly connected parts of a graph, each after every part that it leads to (Tarjan's, without recursion). */
function componentsOf(edges: ReadonlyMap<string, string[]>): string[][] {
  const seen = new Map<string, { order: number; low: number; placed: boolean }>();
  const pending: string[] = [];
  const components: string[][] = [];
  const enter = (id: string) => {
    const node = { order: seen.size, low: seen.size, placed: false };
    seen.set(id, node);
    return { node, start: pending.push(id) - 1, next: (edges.get(id) ?? []).values() };
  };
  for (const root of edges.keys()) {
    const trail = seen.has(root) ? [] : [enter(root)];
    for (let top = trail.at(-1); top; top = trail.at(-1)) {
      const { value: id } = top.next.next();
      const known = id === undefined ? undefined : seen.get(id);
      if (id !== undefined && !known) trail.push(enter(id));
      else if (known) top.node.low = known.placed ? top.node.low : Math.min(top.node.low, known.order);
      else {
        trail.pop();
        const outer = trail.at(-1)?.node;
        if (outer) outer.low = Math.min(outer.low, top.node.low);
        if (top.node.low < top.node.order) continue;
        const members = pending.splice(top.start);
        for (const member of members) seen.set(member, { ...top.node, placed: true });
        components.push(members);
      }
    }
  }
  return components;
}

/**
 * What the links between records mean for each of them. `forgotten` records still retire what they replaced.
 * Records that supersede each other in a circle would all vanish, so they stay, in conflict.
 */
export function deriveLineage(
  links: readonly Link[],
  forgotten: ReadonlySet<string>,
): { lineage: Map<string, Lineage>; cycles: string[][] } {
  const successors = new Map<string, string[]>();
  const amenders = new Map<string, string[]>();
  for (const { from, relation, to } of links) append(relation === "supersedes" ? successors : amenders, to, from);

  const lineage = new Map<string, Lineage>();
  const set = (id: string, part: Lineage): unknown => lineage.set(id, { ...lineage.get(id), ...part });
  const conflicts = new Map<string, string[]>();
  const heads = new Map<string, string[]>();
  const cycles: string[][] = [];
  for (const members of componentsOf(successors)) {
    const inside = new Set(members);
    const later = members.flatMap((id) => successors.get(id) ?? []);
    const outside = [...new Set(later.filter((id) => !inside.has(id)))];
    if (later.length && !outside.length) cycles.push(members.toSorted());
    const ends = outside.length ? outside.flatMap((id) => heads.get(id) ?? []) : members;
    const live = [...new Set(ends)].filter((id) => !forgotten.has(id)).sort();
    for (const id of members) {
      heads.set(id, live);
      if (outside.length) set(id, { supersededBy: live });
    }
    for (const id of live) for (const other of live.slice(0, 10)) if (other !== id) append(conflicts, id, other);
  }
  for (const [id, others] of conflicts) set(id, { conflictsWith: others.sort() });
  for (const [id, all] of amenders) {
    const live = all.filter((each) => each !== id && !forgotten.has(each) && !lineage.get(each)?.supersededBy);
    if (live.length) set(id, { amendedBy: live.sort() });
  }
  return { lineage, cycles };
}
