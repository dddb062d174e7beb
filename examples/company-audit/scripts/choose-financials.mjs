// Prints "public" or "private". Code makes the choice, so that the same facts always take the same branch.
const { COMPANY, OWNERSHIP } = process.env;
const isListed = Boolean(JSON.parse(COMPANY).listing?.ticker.trim());
console.log(OWNERSHIP === 'auto' ? (isListed ? 'public' : 'private') : OWNERSHIP);
