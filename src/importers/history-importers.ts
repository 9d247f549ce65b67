import type { Importer } from "./importer.ts";

export const HISTORY_IMPORTERS: readonly Importer[] = [];
