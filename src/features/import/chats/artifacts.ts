// The documents that a model writes beside a chat: Claude's artifacts and files, and ChatGPT's canvas. An export holds
// the calls that wrote and edited them, so the calls are replayed here. Each document's text is kept once, with its edits
// applied, in the message that last edited it. A copy for each edit would bury the chat in outdated text.

/** A part of a message. A later edit may change its text, so read that only after the whole chat has been replayed. */
export interface Passage {
  text: string;
}

export interface Edit {
  /** Returns `undefined` if the text to replace is not there. */
  apply(text: string): string | undefined;
  newText: string;
}

interface Artifact {
  name: string;
  text: string;
  passage: Passage;
  /** The message that holds the passage. */
  message: Passage[];
}

/** Edits can multiply a text. No model writes a document of this length. */
export const MAX_ARTIFACT_CHARS = 2_000_000;

export type Artifacts = Map<unknown, Artifact>;

export function titled(name: string | undefined, text: string): string {
  return name ? `[${name}]\n\n${text}` : text;
}

/** Adds a whole text to `message`. If it replaces an earlier one, that stays where it was said. */
export function writeArtifact(
  artifacts: Artifacts,
  message: Passage[],
  { key, name, text }: { key: unknown; name: string | undefined; text: string },
): void {
  const ownName = name ?? artifacts.get(key)?.name ?? "";
  const passage = { text: titled(ownName, text) };
  message.push(passage);
  artifacts.set(key, { name: ownName, text, passage, message });
}

/** An export lacks uploaded files and the person's own edits, so an edit may not apply. Its new text is then kept alone. */
export function editArtifact(
  artifacts: Artifacts,
  message: Passage[],
  { key, name }: { key: unknown; name?: string | undefined },
  { apply, newText }: Edit,
): void {
  const artifact = artifacts.get(key);
  const text = artifact && apply(artifact.text);
  const shownName = artifact?.name || name || "a document";
  if (!artifact || text === undefined || text.length > MAX_ARTIFACT_CHARS) {
    if (newText.trim()) message.push({ text: titled(`An edit to ${shownName}`, newText) });
  } else if (artifact.message === message) {
    artifact.text = text;
    artifact.passage.text = titled(artifact.name, text);
  } else {
    artifact.passage.text = `[Wrote ${shownName}. Its text is below, as it was last edited.]`;
    writeArtifact(artifacts, message, { key, name: artifact.name, text });
  }
}
