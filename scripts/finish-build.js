import { chmodSync, cpSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';

// A worker that is handed a ready bundle starts a second sooner and in 120 MB less than one that runs webpack itself.
const { code } = await bundleWorkflowCode({
  workflowsPath: resolve('dist/workflows/index.js'),
  workflowInterceptorModules: [resolve('dist/workflows/interceptors.js')],
  logger: new DefaultLogger('WARN'),
});
// The source map keeps its positions and loses its copy of every source, which each worker would hold several times.
const withoutSources = (map) => btoa(JSON.stringify({ ...JSON.parse(atob(map)), sourcesContent: undefined }));
writeFileSync('dist/workflows.bundle.js', code.replace(/(?<=;base64,)[\w+/=]+(?=\s*$)/, withoutSources));

// Node can require() the package as it is, but a CommonJS project has Drizzle's CommonJS types, and its tables would not
// fit declarations that name the ESM ones.
rmSync('dist/commonjs', { recursive: true, force: true });
for (const file of readdirSync('dist', { recursive: true }).filter((name) => name.endsWith('.d.ts')))
  cpSync(`dist/${file}`, `dist/commonjs/${file}`);
writeFileSync('dist/commonjs/package.json', '{ "type": "commonjs" }\n');

chmodSync('dist/cli/main.js', 0o755);
