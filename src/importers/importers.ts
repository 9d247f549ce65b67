import { HISTORY_IMPORTERS } from "./history-importers.ts";
import type { Importer } from "./importer.ts";
import { NOTE_IMPORTERS } from "./note-importers.ts";

/** The first that claims a file reads it. */
export const IMPORTERS: readonly Importer[] = [...HISTORY_IMPORTERS, ...NOTE_IMPORTERS];
