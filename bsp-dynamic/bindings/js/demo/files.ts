// The files that a visitor has chosen or dropped. They never leave the browser.

/** By path, from whatever was chosen or dropped. */
export type Files = ReadonlyMap<string, File>;

export function chosen(list: FileList | null): Files {
  return new Map([...(list ?? [])].map((file) => [file.webkitRelativePath || file.name, file]));
}

/** With all that is in any dropped folder. */
export async function dropped({ items }: DataTransfer): Promise<Files> {
  const found = [...items].map(async (item): Promise<[string, File][]> => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesIn(entry) : file ? [[file.name, file]] : [];
  });
  return new Map((await Promise.all(found)).flat());
}

async function filesIn(entry: FileSystemEntry): Promise<[string, File][]> {
  if (entry.isFile) {
    const file = await new Promise<File>((...settle) => {
      (entry as FileSystemFileEntry).file(...settle);
    });
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const all = [];
  for (;;) {
    // It gives a long folder a part at a time.
    const part = await new Promise<FileSystemEntry[]>((...settle) => {
      reader.readEntries(...settle);
    });
    if (part.length === 0) return all;
    all.push(...(await Promise.all(part.map(filesIn))).flat());
  }
}

/** The path that an address in a file means. */
export function pathOf(address: string, from: string): string {
  const base = `file:///${from.split("/").map(encodeURIComponent).join("/")}`;
  // Exporters often leave a file's name unescaped.
  const escaped = address.replace(/%(?![\da-f]{2})|[#?]/gi, encodeURIComponent);
  return decodeURIComponent(new URL(escaped, base).pathname.slice(1));
}

/** The file at a path, or else one of the same name, as when files from several folders were chosen together. */
export function find(files: Files, path: string): File | undefined {
  const name = path.slice(path.lastIndexOf("/") + 1).toLowerCase();
  return files.get(path) ?? [...files.values()].find((file) => file.name.toLowerCase() === name);
}
