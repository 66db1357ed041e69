export default { dialect: 'postgresql', schema: './src/db/schema/*.ts', out: './migrations', casing: 'snake_case' };
