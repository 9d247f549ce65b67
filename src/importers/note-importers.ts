import type { Importer } from "./importer.ts";

export const NOTE_IMPORTERS: readonly Importer[] = [];
