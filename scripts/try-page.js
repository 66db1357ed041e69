// Signs in with the link in ui.json, and fetches the web app's page and all that it names.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

const { url } = JSON.parse(readFileSync('ui.json', 'utf8'));
const [cookie] = (await fetch(url, { redirect: 'manual' })).headers.get('set-cookie').split(';');
async function textAt(path) {
  const response = await fetch(new URL(path, url), { headers: { cookie } });
  assert.equal(response.status, 200, path);
  return response.text();
}
const assets = (await textAt('/')).match(/assets\/[\w.-]+/g);
assert.ok(assets.some((path) => path.endsWith('.js')));
for (const path of assets) await textAt(path);
assert.equal(JSON.parse(await textAt('/api/app')).jobs[0].name, 'hello');
