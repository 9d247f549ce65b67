import { choice, flag, texts } from "../../core/project/input.ts";

export const IMPORT_INPUT = { paths: texts, copy: flag, update: flag, share: flag, allHosts: flag, dryRun: flag };

export const EXPORT_INPUT = { format: choice(["md", "json"]), private: flag };
