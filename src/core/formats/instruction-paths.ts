// Where each host keeps its instructions. Hooks ask this too, so it goes by paths alone and imports no parser.

const RULE_FOLDERS = {
  claude: ".claude/rules",
  cline: ".clinerules",
  copilot: ".github/instructions",
  cursor: ".cursor/rules",
  devin: ".devin/rules",
  kiro: ".kiro/steering",
  windsurf: ".windsurf/rules",
} as const;

export type RuleTool = keyof typeof RULE_FOLDERS;

const INSTRUCTION_FILE =
  /(?:^|\/)(?:(?:claude(?:\.local)?|agents(?:\.override)?|gemini)\.md|\.github\/copilot-instructions\.md|\.(?:cursor|windsurf|cline)rules)$/i;
const HOST_FOLDER = /(?:^|\/)\.(?:claude|codex|gemini|github)$/i;

export interface InstructionPlace {
  /** The part of the project that the file is about. It is "" for all of it. */
  folder: string;
  /** Set if the file lies in a folder with one rule a file. */
  rules?: { tool: RuleTool; path: string };
}

export const ruleFolderNames = (): string[] => Object.values(RULE_FOLDERS);

/** The part of the project that a single file of instructions is about. A host's own folder stands for the one above. */
export function folderRuledBy(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/"))).replace(HOST_FOLDER, "");
}

/** Returns `undefined` for a path that is no host's. */
export function instructionPlaceOf(path: string): InstructionPlace | undefined {
  const lower = `/${path}`.replace(/[A-Z]/g, (capital) => capital.toLowerCase());
  for (const [tool, name] of Object.entries(RULE_FOLDERS) as [RuleTool, string][]) {
    const start = lower.indexOf(`/${name}/`);
    if (start >= 0)
      return {
        folder: path.slice(0, Math.max(0, start - 1)),
        rules: { tool, path: path.slice(0, start + name.length) },
      };
  }
  return INSTRUCTION_FILE.test(path) ? { folder: folderRuledBy(path) } : undefined;
}

/** By custom a `.local` file is one person's, even where nobody has told git so. */
export const isLocalFile = (path: string): boolean => /\.local\.\w+$/i.test(path);
