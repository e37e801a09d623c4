export { type ContractCase, requestStateStoreContract } from './request-state-store.contract.js';
