/** Names of `.env` files, which no agent may read or write. An example of one is there to be shared. */
export const ENV_FILE_GLOBS = ['.env', '.env.!(example|sample|template|dist)', '.envrc', '*.env'];

/** Files that are never copied into a snapshot. */
export const SECRET_FILE_GLOBS = [
  ...ENV_FILE_GLOBS,
  '*.{pem,key,p12,pfx,keystore,tfvars,tfstate}',
  'id_{rsa,dsa,ecdsa,ed25519}*',
  '.{npmrc,netrc,pypirc,pgpass,git-credentials,mcp.json}',
  '{.,}{credentials,secrets}{,.json,.yaml,.yml,.toml,.txt}',
  '{.ssh,.aws,.gnupg,.kube,.docker}/**',
];
