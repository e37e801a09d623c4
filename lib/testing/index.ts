export type { ContractCase } from './contract-case.js';
export { requestStateStoreContract } from './request-state-store.contract.js';
export { taskStoreContract } from './task-store.contract.js';
