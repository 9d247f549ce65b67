/** The commands of `memory_20250818`. Each resolves to text for the model, or rejects with what to do next. */
export interface MemoryTool {
  view(command: { path: string; view_range?: readonly number[] | null | undefined }): Promise<string>;
  create(command: { path: string; file_text: string }): Promise<string>;
  str_replace(command: { path: string; old_str: string; new_str?: string | undefined }): Promise<string>;
  insert(command: { path: string; insert_line: number; insert_text: string }): Promise<string>;
  delete(command: { path: string }): Promise<string>;
  rename(command: { old_path: string; new_path: string }): Promise<string>;
  /** Waits for the commands that are running. */
  close(): Promise<void>;
}
