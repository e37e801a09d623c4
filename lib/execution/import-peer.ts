/** Loads an optional peer dependency at boot. `load` is `() => import('name')`. */
export async function importPeer<T>(name: string, neededBy: string, load: () => Promise<T>): Promise<T> {
  try {
    return await load();
  } catch (error) {
    if (!String((error as { code?: string }).code).endsWith('MODULE_NOT_FOUND')) throw error;
    throw new Error(`${neededBy} needs the package "${name}". Install it: npm install ${name}`, {
      cause: error,
    });
  }
}
