import { codeOf, Refusal } from '../base/errors.js';

/** Imports an optional peer dependency, or says how to install it. */
export async function loadClient<Client>(name: string, origin: string, load: () => Promise<Client>): Promise<Client> {
  try {
    return await load();
  } catch (error) {
    if (!codeOf(error)?.endsWith('MODULE_NOT_FOUND')) throw error;
    throw new Refusal('bad-config', `Reading ${origin} needs the package ${name}; run \`npm install ${name}\``);
  }
}
