/** A page past one of our limits. Go reports it as bad input, not as a fault of ours. */
export class Refusal extends Error {}
