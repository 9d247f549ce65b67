export const MIN_BUDGET_TOKENS = 100;
export const MAX_RECORD_BYTES = 1024 * 1024;
export const MAX_CITED_BYTES = 2 * MAX_RECORD_BYTES;
export const MAX_KNOWLEDGE_BYTES = 20 * MAX_RECORD_BYTES;

export function megabytes(bytes: number): string {
  return `${bytes / (1024 * 1024)} MB`;
}
