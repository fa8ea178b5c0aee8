import typescript from 'typescript-eslint';

export default typescript.config(typescript.configs.recommendedTypeChecked, {
  languageOptions: { parserOptions: { projectService: true } },
  // The hook wraps built-in methods, and calls each with its own receiver.
  rules: { '@typescript-eslint/unbound-method': 'off' },
});
